import { OperationError } from "../../../aws/operation-error.ts";
import {
  type ContainerPath,
  followsTemplate,
  withRunningValues,
} from "../../../ecs/definition/container-paths.ts";
import { definitionOf } from "../../../ecs/definition/definition.ts";
import { describeChanges } from "../../../ecs/definition/differences.ts";
import { familyOf, isBareFamily, shortName } from "../../../ecs/names.ts";
import { type Revision, revisionsOf } from "../../../ecs/revisions.ts";
import { withoutReservedTags } from "../../../ecs/tags.ts";
import { bulleted } from "../../../framework/text.ts";
import { liveSpec } from "../fields/specs.ts";
import { usesCodeDeploy } from "../plan/change.ts";
import type { Change } from "../plan/stages.ts";
import { controllerOf } from "../spec.ts";
import { requireRevision } from "./definitions.ts";
import { describeRunning } from "./evidence.ts";
import { findOrRegister, holds, isActive } from "./register.ts";
import type { Run } from "./run.ts";

/** How long a read that may be stale has to keep saying the same. */
const DOUBT_MS = 2000;

/** Someone else has released since a request was made up. */
export class Overtaken extends Error {}

/** Whether the change names the running revision again, in a RunTask or an AppSpec. Both need it to be ACTIVE. */
export function restatesRevision(change: Change): boolean {
  const others = change.fields.filter((name) => name !== "task_definition");
  return change.redeploy || usesCodeDeploy({ ...change, fields: others });
}

/** The revision that an update leaves the service on. Where a pipeline has a part in that, it follows what runs. */
export class NextRevision {
  /** What `settle` last found. */
  reference: string;
  /** What ran then, or at the plan. */
  #base: string;
  #template: Revision | undefined;
  /** Once `before_release` has run on `reference`, or was found needless, no other revision may be released. */
  beforeRelease: "done" | "skipped" | undefined;
  /** The running revision as reads have last agreed on it, or as the plan had it. */
  #trusted: string;

  constructor(
    private readonly run: Run,
    private readonly planned: Change,
    private readonly paths: readonly ContainerPath[],
    private readonly hasSteps: boolean,
    /** The template that the service returns to if an unfinished deployment of ours is rolled back. */
    private readonly fallback: string | undefined,
  ) {
    this.#base = planned.before.task_definition ?? "";
    this.#trusted = this.#base;
    this.reference = planned.after.task_definition ?? "";
  }

  get #isPlanned(): boolean {
    return this.planned.fields.includes("task_definition");
  }

  get #running(): string {
    return liveSpec(this.run.current).task_definition ?? "";
  }

  /** Whether it is the template with values of the running revision. Under EXTERNAL there is no such revision. */
  get isMerged(): boolean {
    return this.#isPlanned && this.paths.length > 0 && controllerOf(this.planned.before) !== "EXTERNAL";
  }

  /** Whether UpdateService would undo someone else's release, or restart its tasks without `before_release`. */
  get needsGuard(): boolean {
    return this.isMerged || this.beforeRelease === "done";
  }

  /** Whether it is the running revision, or is made from it. */
  get followsRunning(): boolean {
    return this.isMerged || !this.#isPlanned;
  }

  /** Whether the last read shows a release that puts it out of date. */
  get isOvertaken(): boolean {
    const isExpected = [this.#base, this.reference].some(
      (each) => shortName(each) === shortName(this.#running),
    );
    return (this.followsRunning || this.beforeRelease === "done") && !isExpected;
  }

  get isRunning(): boolean {
    return shortName(this.reference) === shortName(this.#running);
  }

  /** The planned change, with this revision in place of the template. */
  get change(): Change {
    const { planned } = this;
    return this.isMerged
      ? { ...planned, after: { ...planned.after, task_definition: this.reference } }
      : planned;
  }

  /** A stale read would bring back an old image. So one that shows another revision than before has to last. */
  async confirmRunning(): Promise<void> {
    if (!this.followsRunning && !this.hasSteps) return;
    // A bare family in state stands for whichever revision ran.
    if (isBareFamily(this.#trusted)) this.#trusted = this.#running;
    let changedAt = Number.NEGATIVE_INFINITY;
    for await (const elapsed of this.run.polls()) {
      if (changedAt >= 0) await this.run.read();
      if (shortName(this.#running) !== shortName(this.#trusted))
        [this.#trusted, changedAt] = [this.#running, elapsed];
      if (elapsed - changedAt >= DOUBT_MS) return;
    }
  }

  /** Finds the revision for the service as it runs now, and registers it if there is none. */
  async settle(): Promise<void> {
    await this.confirmRunning();
    if (this.isMerged) this.reference = await this.#merged();
    else if (this.beforeRelease === "done" && this.isOvertaken) throw this.#releasedMeanwhile();
    else if (this.followsRunning) this.reference = this.#running;
    this.#base = this.#running;
  }

  /** Whether the service has moved on to a later release of the pipeline that keeps all of ours. */
  async isCarriedOn(): Promise<boolean> {
    if (!this.#template) return false;
    const running = await this.#describe(this.#running);
    const template = definitionOf(this.#template.description);
    return !!running && followsTemplate(template, definitionOf(running.description), this.paths);
  }

  async #merged(): Promise<string> {
    const { run } = this;
    const written = this.planned.after.task_definition ?? "";
    const template = this.#template ?? (await requireRevision(run.aws, "template", written, run.limits));
    this.#template = template;
    const running = await requireRevision(run.aws, "running", this.#running, run.limits);
    const definition = withRunningValues(
      definitionOf(template.description),
      definitionOf(running.description),
      this.paths,
    );
    const runsIt = holds(running, definition);
    if (!runsIt) await this.#checkAgainstPlan(running);
    const mayStay = runsIt && (!restatesRevision(this.planned) || (await isActive(run, running.arn)));

    if (this.beforeRelease === "done") {
      const prepared = await this.#describe(this.reference);
      if (!prepared || !holds(prepared, definition)) throw this.#releasedMeanwhile();
      return mayStay ? running.arn : prepared.arn;
    }
    if (mayStay) return running.arn;
    if (this.beforeRelease === "skipped" && !runsIt) throw this.#needsBeforeRelease();

    // An earlier attempt's revision is deploying, or is the family's latest.
    const { deployments = [], taskSets = [] } = run.current;
    const deployed = [...deployments, ...taskSets].flatMap(({ taskDefinition }) => taskDefinition ?? []);
    const origin = `from ${shortName(template.arn)}, with the values that ${shortName(running.arn)} has from its pipeline`;
    const wanted = { definition, tags: withoutReservedTags(template.tags), origin };
    return findOrRegister(run, wanted, [...deployed, template.arn, familyOf(template.arn)]);
  }

  /** The plan named what the release changes in the revision that ran then, and is consent for no more than that. */
  async #checkAgainstPlan(running: Revision): Promise<void> {
    const shown = this.planned.before.task_definition ?? "";
    if (isBareFamily(shown) || shortName(shown) === shortName(running.arn)) return;
    const { description } = await requireRevision(this.run.aws, "running", shown, this.run.limits);
    const now = definitionOf(running.description);
    const changes = describeChanges(withRunningValues(definitionOf(description), now, this.paths), now);
    if (changes.length === 0) return;
    const earlier = this.fallback && (await this.#describe(this.fallback));
    if (earlier && followsTemplate(definitionOf(earlier.description), now, this.paths)) return;
    throw new OperationError(`The ${this.run.subject} has changed since the plan`, [
      `It has moved from ${shortName(shown)} to ${shortName(running.arn)}, which differs in more than managed_externally lists:\n${bulleted(changes)}`,
      `The plan did not show what our release does to that.${this.#notReleased} ${describeRunning(this.run.current)}`,
      "Plan again.",
    ]);
  }

  #describe(reference: string): Promise<Revision | undefined> {
    return revisionsOf(this.run.aws).read(reference, this.run.limits);
  }

  get #notReleased(): string {
    return this.run.writes.unknown ? "" : " It was not released.";
  }

  #releasedMeanwhile(): OperationError {
    return new OperationError(`Someone else released ${this.run.subject} during before_release`, [
      `before_release ran on ${shortName(this.reference)}, and releasing that now would undo ${shortName(this.#running)}.${this.#notReleased}`,
      describeRunning(this.run.current),
      "Plan and apply again. That runs before_release once more, on what is then to be released.",
    ]);
  }

  #needsBeforeRelease(): OperationError {
    return new OperationError(`Someone else released ${this.run.subject} during the apply`, [
      `${shortName(this.#running)} does not follow task_definition. That calls for a new release, and before_release has not run for it.`,
      describeRunning(this.run.current),
      "Plan and apply again, which runs before_release first.",
    ]);
  }
}

import { OperationError } from "../../../aws/operation-error.ts";
import {
  type ContainerPath,
  followsTemplate,
  withRunningValues,
} from "../../../ecs/definition/container-paths.ts";
import { definitionOf } from "../../../ecs/definition/definition.ts";
import { isSameDefinition } from "../../../ecs/definition/normalize.ts";
import { familyOf, isBareFamily, shortName } from "../../../ecs/names.ts";
import { type Revision, revisionsOf } from "../../../ecs/revisions.ts";
import { withoutReservedTags } from "../../../ecs/tags.ts";
import { liveSpec } from "../fields/specs.ts";
import type { Change } from "../plan/stages.ts";
import { controllerOf } from "../spec.ts";
import { requireRevision } from "./definitions.ts";
import { describeRunning } from "./evidence.ts";
import type { Run } from "./run.ts";

/** How long a read that may be stale has to keep saying the same. */
const DOUBT_MS = 2000;

/** Someone else has released since a request was made up. */
export class Overtaken extends Error {}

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
    return this.isMerged || (this.beforeRelease === "done" && !this.#isPlanned);
  }

  get #followsRunning(): boolean {
    return this.isMerged || !this.#isPlanned;
  }

  /** Whether the last read shows a release that puts it out of date. */
  get isOvertaken(): boolean {
    return this.#followsRunning && ![this.#base, this.reference].includes(this.#running);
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
    if (!this.#followsRunning) return;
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
    if (!this.#followsRunning) return;
    await this.confirmRunning();
    if (this.isMerged) this.reference = await this.#merged();
    else if (this.beforeRelease === "done" && this.isOvertaken) throw this.#releasedMeanwhile();
    else this.reference = this.#running;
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
    const wanted = withRunningValues(
      definitionOf(template.description),
      definitionOf(running.description),
      this.paths,
    );
    const isWanted = ({ description }: Revision): boolean =>
      isSameDefinition(definitionOf(description), wanted);

    if (this.beforeRelease === "done") {
      const prepared = await this.#describe(this.reference);
      if (!prepared || !isWanted(prepared)) throw this.#releasedMeanwhile();
      return isWanted(running) ? running.arn : prepared.arn;
    }
    if (isWanted(running)) return running.arn;
    if (this.beforeRelease === "skipped") throw this.#needsBeforeRelease();

    const tags = withoutReservedTags(template.tags);
    for (const reference of this.#candidates(template)) {
      const known = await this.#describe(reference);
      const hasTags = known && Object.entries(tags).every(([key, value]) => known.tags[key] === value);
      if (hasTags && isWanted(known) && (await this.#isActive(known))) return known.arn;
    }
    const { arn } = await run.prepare((writes) =>
      revisionsOf(run.aws).register(wanted, tags, writes, run.deadline),
    );
    const what = `${shortName(arn)} was registered from ${shortName(template.arn)}, with the values that ${shortName(running.arn)} has from its pipeline.`;
    run.progress.say(what);
    run.preparations.push(what);
    return arn;
  }

  /** Where an equal revision may be: that of an earlier attempt is deploying, or is the family's latest. */
  #candidates(template: Revision): Set<string> {
    const { deployments = [], taskSets = [] } = this.run.current;
    const deployed = [...deployments, ...taskSets].flatMap(({ taskDefinition }) => taskDefinition ?? []);
    return new Set([...deployed, template.arn, familyOf(template.arn)]);
  }

  #describe(reference: string): Promise<Revision | undefined> {
    return revisionsOf(this.run.aws).read(reference, this.run.limits);
  }

  /** A pipeline may have deregistered it since this run read it. */
  async #isActive({ arn }: Revision): Promise<boolean> {
    return (await revisionsOf(this.run.aws).reread(arn, this.run.limits))?.description.status === "ACTIVE";
  }

  #releasedMeanwhile(): OperationError {
    return new OperationError(`Someone else released ${this.run.subject} during before_release`, [
      `before_release ran on ${shortName(this.reference)}, and releasing that now would undo ${shortName(this.#running)}.` +
        (this.run.writes.unknown ? "" : " It was not released."),
      describeRunning(this.run.current),
      "Apply again. That runs before_release once more, on what is then to be released.",
    ]);
  }

  #needsBeforeRelease(): OperationError {
    return new OperationError(`Someone else released ${this.run.subject} during the apply`, [
      `${shortName(this.#running)} does not follow task_definition. That calls for a new release, and before_release has not run for it.`,
      describeRunning(this.run.current),
      "Apply again, which runs before_release first.",
    ]);
  }
}

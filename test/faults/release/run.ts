// What a release adds to a trial: steps that fail or are slow, a pipeline between applies, and more to judge.
import { isDeepStrictEqual } from "node:util";
import type { Service } from "@aws-sdk/client-ecs";
import type { Config } from "../../support/core.ts";
import { definitionIn, type Stack } from "../../support/stack.ts";
import type { Evidence } from "../invariants.ts";
import { isRollback, isTrueRead } from "../knowledge.ts";
import { FaultyRun, finishes } from "../run.ts";
import { liveService } from "../stage.ts";
import { isLasting } from "../trials.ts";
import { demand, demandAll } from "../violation.ts";
import { AFTER_A_RELEASE_ALONE, AFTER_EVERY_RELEASE } from "./invariants.ts";
import {
  COMMANDS,
  IMAGES,
  LOG_LINE,
  type OthersRelease,
  PLACEHOLDERS,
  type Template,
  templateIn,
  templateOf,
} from "./shop.ts";
import type { Release } from "./trials.ts";

const SLOW_STEP_MS = 1500;

export class ReleaseRun extends FaultyRun {
  declare protected readonly trial: Release;
  protected override readonly images = IMAGES;

  protected readonly read = (taskDefinition: string): Template =>
    templateOf(this.stage.sim.call("DescribeTaskDefinition", { taskDefinition }).taskDefinition);

  protected override spoil(): void {
    super.spoil();
    const { failingStep, hasSlowSteps } = this.trial;
    const { sim } = this.stage;
    for (const command of COMMANDS) sim.setCommand(command, hasSlowSteps ? { durationMs: SLOW_STEP_MS } : {});
    if (isLasting(this.trial)) for (const image of IMAGES) sim.setOutput(image, [LOG_LINE]);
    // One that is told to stop exits with 0, which is no success.
    const hangs = { durationMs: Number.POSITIVE_INFINITY, exitCodeOnStop: 0 };
    if (failingStep)
      sim.setCommand(
        failingStep.command,
        failingStep.how === "hangs" ? hangs : { exitCode: 1, output: [LOG_LINE] },
      );
  }

  /** Does what the error says for a step that hangs. The next apply comes while ECS still shows the others. */
  protected override mend(): void {
    const { sim, pass } = this.stage;
    if (this.trial.tasks) super.mend();
    if (this.trial.isImageMissing) sim.pushImage(PLACEHOLDERS[1], ["linux/amd64"]);
    if (!this.trial.failingStep) return;
    pass(2 * SLOW_STEP_MS);
    for (const { arn, stoppedAt } of sim.standaloneTasks())
      if (!stoppedAt) sim.call("StopTask", { cluster: "main", task: arn });
    sim.setCommand(this.trial.failingStep.command, {});
  }

  protected override async afterFaultyApply(): Promise<void> {
    const { nextMove, edited, isDestroyed } = this.trial;
    const [faulty] = this.history;
    this.config = edited ?? this.config;
    if (nextMove && this.stage.releaser.make(nextMove))
      faulty.otherWrite = { ...faulty.end, writer: "pipeline", holds: () => false };
    // A service that is outside state cannot be destroyed, and is the next apply's to find.
    if (isDestroyed && (this.stage.core.instance.state || !liveService(this.stage)))
      finishes((await this.applyAgain(null)).errors[0]);
  }

  protected override check(evidence: Evidence, when: string): void {
    const { stage } = this;
    const definitionState = (stage.terraform as Stack).definition.instance.state;
    const truth = {
      stage,
      tasks: stage.sim.standaloneTasks(),
      theirs: stage.releaser.deployed,
      read: this.read,
    };
    demandAll(
      { ...AFTER_EVERY_RELEASE, ...AFTER_A_RELEASE_ALONE },
      { ...evidence, ...truth, definitionState },
      when,
    );
    super.check(this.#withoutTemplate(evidence), when);
  }

  /** State may name a template in place of a revision that differs from it only in the pipeline's image. */
  #withoutTemplate(evidence: Evidence): Evidence {
    const { state, config, calls, end, drift } = evidence;
    if (!state || !(config ?? this.trial.from)?.managed_externally) return evidence;
    const named = this.read(state.task_definition);
    const running = [...calls.map(({ after }) => after), end.service]
      .flatMap((view) => view?.taskDefinition ?? [])
      .findLast((arn) => isDeepStrictEqual({ ...this.read(arn), image: named.image }, named));
    if (!running || state.task_definition !== this.stage.terraform.definition.instance.state?.arn)
      return evidence;
    const rest = drift.filter((text) => !text.startsWith("task_definition"));
    return { ...evidence, state: { ...state, task_definition: running }, drift: rest };
  }

  protected override judgeEnd(): void {
    super.judgeEnd();
    const service = liveService(this.stage);
    if (service) this.judgeRevision(service, this.config, this.stage.releaser.deployed.at(-1));
  }

  /** The service has to end on the last template, with the image of the pipeline's last release. */
  protected judgeRevision(service: Service, config: Config, theirs: OthersRelease | undefined): void {
    const [running, template] = [this.read(service.taskDefinition), templateIn(definitionIn(config))];
    const wanted = config.managed_externally ? { ...template, image: running.image } : template;
    finishes(
      !isDeepStrictEqual(running, wanted) &&
        `It runs ${JSON.stringify(running)}, not ${JSON.stringify(wanted)}.`,
    );
    if (!theirs || !config.managed_externally) return;

    const { image } = this.read(theirs.arn);
    // A release that comes after our last read is lost, and so is one that ECS rolls back.
    const isExcused =
      this.trial.tasks ||
      this.history.some(({ calls }) => calls.some(isRollback)) ||
      this.history.some(({ calls }) => {
        const next = calls.find((call) => call.order > theirs.order && (call.started || isTrueRead(call)));
        return next?.started && next.before;
      });
    demand(
      "no older image returns",
      !isExcused && running.image !== image && `It ends on ${running.image}, not the pipeline's ${image}.`,
    );
  }
}

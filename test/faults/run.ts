// One trial: the change without its trouble, then with it, and then the applies that have to finish the job.
import { isDeepStrictEqual } from "node:util";
import type { Service } from "@aws-sdk/client-ecs";
import type { Config, Outcome } from "../support/core.ts";
import { settingsOf } from "../support/snapshot.ts";
import { MINUTE } from "../support/world.ts";
import { type Attempt, attempt } from "./attempt.ts";
import { AFTER_EVERY_APPLY, type Evidence, SAYS_TO_PLAN_AGAIN, sharedWrite } from "./invariants.ts";
import { isRollback, possibleViews, unknowableWrite } from "./knowledge.ts";
import { differences } from "./reading.ts";
import { addDeploymentGroup, liveService, onStage, type SetUp, type Stage } from "./stage.ts";
import { type Change, isLasting, type Trial } from "./trials.ts";
import { demand, demandAll, Violated, type Violation } from "./violation.ts";

export interface Result {
  /** The applies under judgement, the faulty one first. */
  readonly history: Attempt[];
  readonly violations: Violation[];
}

/** The service once all has settled, and how many rollouts it took to get there. */
interface End {
  readonly service?: Service;
  readonly rollouts: number;
}

interface CleanRun {
  readonly setUp: SetUp;
  readonly attempt: Attempt;
  readonly end: End;
}

/** The members of a service that change as tasks start and stop. */
const PROGRESS = /^(events|deployments|taskSets|runningCount|pendingCount|currentService)/;

export const finishes = (problem: string | false | undefined) =>
  demand("the next apply finishes the job", problem);
const keeps = (problem: string | false | undefined) => demand("only what is ours changes", problem);

export async function runTrial(trial: Trial, Run: typeof FaultyRun): Promise<Result> {
  const history: Attempt[] = [];
  try {
    const clean = await cleanRunOf(trial);
    await onStage(trial, (stage) => new Run(stage, trial, clean, history).play(), clean.setUp);
    return { history, violations: [] };
  } catch (thrown) {
    if (thrown instanceof Violated) return { history, violations: thrown.violations };
    return { history, violations: [{ invariant: "nothing throws", detail: thrown.stack }] };
  }
}

let latest: { readonly change: Change; readonly run: Promise<CleanRun> } | undefined;

function cleanRunOf({ from, to, handMade, shop, families }: Change): Promise<CleanRun> {
  const change = { from, to, handMade, shop, families };
  if (latest && isDeepStrictEqual(latest.change, change)) return latest.run;
  const run = onStage(change, async (stage) => {
    const clean = await attempt(stage, to, { replace: shop?.replacement === "-replace" });
    // Of two applies that race, one may have to fail.
    if (!families) demand("the clean run succeeds", clean.outcome.errors[0]);
    return { setUp: stage.setUp, attempt: clean, end: endOf(stage) };
  });
  latest = { change, run };
  return run;
}

function endOf(stage: Stage): End {
  stage.pass();
  const service = liveService(stage);
  if (!service) return { rollouts: 0 };
  const address = { cluster: "main", service: service.serviceName };
  const { serviceDeployments } = stage.sim.call("ListServiceDeployments", address);
  // CodeDeploy lists the rollback of a release that was stopped as one more deployment.
  const releases = stage.ecs
    .releases()
    .filter(
      (deploymentId) => stage.sim.call("GetDeployment", { deploymentId }).deploymentInfo.creator === "user",
    );
  return { service, rollouts: serviceDeployments.length + releases.length };
}

function targetOf({ target, pick }: Trial, { calls }: Attempt): number {
  const all = [...calls.keys()];
  if (target === "any operation") {
    // Polls outnumber all other calls.
    const operations = [...new Set(calls.map(({ request }) => request.operation))];
    const own = all.filter(
      (index) => calls[index].request.operation === operations[pick % operations.length],
    );
    return own[Math.floor(pick / operations.length) % own.length];
  }
  const toWrite = { "before a write": 1, "after a write": -1 }[target] ?? 0;
  const isNear = (index: number) =>
    target === "a step" ? /Tasks?$/.test(calls[index].request.operation) : calls[index + toWrite]?.isWrite;
  const near = all.filter(isNear);
  const candidates = target === "any call" || near.length === 0 ? all : near;
  return candidates[pick % candidates.length];
}

function differingKeys(a: object, b: object): string[] {
  return Object.keys({ ...a, ...b }).filter((key) => !isDeepStrictEqual(a[key], b[key]));
}

export class FaultyRun {
  /** What the applies after the faulty one ask for. */
  protected config: Config | null;
  /** Those whose tasks may not start. */
  protected readonly images: readonly string[] = ["web:1", "web:2", "bridge:1"];

  constructor(
    protected readonly stage: Stage,
    protected readonly trial: Trial,
    protected readonly clean: CleanRun,
    protected readonly history: Attempt[],
  ) {
    this.config = trial.to;
  }

  async play(): Promise<void> {
    const { stage, trial } = this;
    const { core, terraform, pass, time } = stage;
    const lasts = isLasting(trial);
    const isOutsideState = () => !core.instance.state && liveService(stage);
    const faulty = await this.applyFaultily();
    if (trial.settles) pass(lasts ? MINUTE : undefined);
    await this.afterFaultyApply();

    if (lasts) {
      // A retry must not be green while the tasks still fail.
      if (!isOutsideState()) await this.applyAgain();
      this.mend();
    }
    if (isOutsideState()) await this.#recoverService();
    // Once the template is edited, the release that the faulty apply left under way is not what we ask for either.
    const isOutdated =
      this.config !== trial.to &&
      faulty.calls.some(({ started, request }) => started && request.service === "codedeploy");
    if (faulty.otherWrite?.writer === "pipeline" || isOutdated) await this.applyBesideRelease();

    const last = await this.applyAgain();
    finishes(last.errors[0]);
    const { action, errors } = last.action === "none" ? last : await time.run(terraform.plan(this.config));
    finishes(errors[0] ?? (action !== "none" && `The plan after it is: ${action}.`));
    this.judgeEnd();
  }

  protected async applyFaultily(): Promise<Attempt> {
    const { to, strikes, shop } = this.trial;
    const target = targetOf(this.trial, this.clean.attempt);
    this.spoil();
    const faulty = await attempt(this.stage, to, {
      strikes,
      target,
      replace: shop?.replacement === "-replace",
    });
    this.history.push(faulty);
    await this.judge(faulty);
    return faulty;
  }

  /** Brings about the trouble that lasts beyond the faulty apply. */
  protected spoil(): void {
    const { stage, trial } = this;
    if (trial.tasks) for (const image of this.images) stage.sim.setImage(image, trial.tasks);
  }

  protected mend(): void {
    for (const image of this.images) this.stage.sim.setImage(image, "healthy");
    this.stage.pass();
  }

  protected async afterFaultyApply(): Promise<void> {}

  protected check(evidence: Evidence, when: string): void {
    demandAll(AFTER_EVERY_APPLY, evidence, when);
  }

  protected async applyAgain(config = this.config): Promise<Outcome> {
    addDeploymentGroup(this.stage);
    const next = await attempt(this.stage, config);
    this.history.push(next);
    await this.judge(next);
    return next.outcome;
  }

  /** Someone else's release may still be on its way. It is drift only once it has arrived, and then outdates a plan. */
  protected async applyBesideRelease(): Promise<void> {
    const running = () => this.stage.ecs.service()?.taskDefinition;
    const planned = running();
    const isDeploying = this.stage.ecs.service()?.deployments?.[0]?.rolloutState === "IN_PROGRESS";
    const [error] = (await this.applyAgain()).errors;
    const isOutdated = running() !== planned && SAYS_TO_PLAN_AGAIN.test(error);
    const mustWait = isDeploying && /cannot be replaced during its deployment/.test(error);
    finishes(!isOutdated && !mustWait && error);
    this.stage.pass();
  }

  /** Does what the docs say for a service that a hard stop, or a create that nobody could see, left outside state. */
  async #recoverService(): Promise<void> {
    const { core, sim, time, pass } = this.stage;
    if (this.trial.to?.name_prefix) {
      // Core forces this exception: the next apply cannot know of the service, and would make a second one.
      const service = liveService(this.stage)?.serviceName;
      sim.call("DeleteService", { cluster: "main", service, force: true });
      return;
    }
    // The invariants have this apply give the import id.
    await this.applyAgain();
    pass();
    if (!core.instance.state) finishes((await time.run(core.import("main/web")))[0]);
  }

  protected async judge(latest: Attempt): Promise<void> {
    const { stage, trial, history, clean } = this;
    const evidence = {
      ...latest,
      trial: { ...trial, to: latest.config },
      history,
      handMade: stage.handMade,
      state: stage.core.instance.state,
      isTainted: stage.core.tainted,
      activeServices: stage.ecs.activeServices().length,
      drift: await this.#drift(latest),
      cleanMs: clean.attempt.end.at - clean.attempt.start.at,
    };
    this.check(evidence, `Apply ${history.length}`);
  }

  /** The test's own reading covers a few arguments. After a failure, a refresh covers the rest. */
  async #drift(latest: Attempt): Promise<string[]> {
    const { core, time } = this.stage;
    const { outcome, isKilled, otherWrite, end, lastResource } = latest;
    if (lastResource?.isService === false) return [];
    if (outcome.errors.length === 0 || isKilled || otherWrite || !core.instance.state || !end.service)
      return [];
    const drifted = await time.run(core.drift());
    const [known, now] = [possibleViews(latest)[0], liveService(this.stage)];
    if (!known || !now || differingKeys(known, now).some((key) => !PROGRESS.test(key))) return [];
    return drifted.filter((name) => name !== "deployment_status").map((name) => `${name} is stale`);
  }

  protected judgeEnd(): void {
    const { stage, trial, history, clean } = this;
    const { service, rollouts } = endOf(stage);
    finishes(!service !== !trial.to && `The service is ${service ? "still there" : "gone"}.`);
    if (!service || !trial.to || !clean.end.service) return;

    const [faulty] = history;
    const isSameService = history.every(({ outcome }) => ["none", "update"].includes(outcome.action));
    const wasRolledBack = faulty.calls.some(isRollback);
    keeps(isSameService && stage.handMade?.(service) === false && `The ${trial.handMade} is gone.`);
    const theirs = isSameService && !wasRolledBack && sharedWrite(trial, faulty);
    keeps(theirs && !theirs.holds(service) && `The ${theirs.writer}'s write is undone.`);

    // An apply that follows a failed `-replace` does not replace.
    const isOtherChange =
      history.some(({ config }) => config !== trial.to) || trial.shop?.replacement === "-replace";
    if (faulty.otherWrite || isOtherChange) {
      const kept = ["deployment_controller", "deployment_circuit_breaker"].filter((name) => !trial.to[name]);
      if (trial.shop) kept.push("task_definition");
      const unmet = differences(trial.to, [service], [...(trial.to.managed_externally ?? []), ...kept]);
      finishes(unmet.length > 0 && `In the configuration, ${unmet.join("; ")}.`);
      return;
    }

    const [ours, cleanly] = [settingsOf(service), settingsOf(clean.end.service)];
    // A spare revision shifts the numbers, so a release judges the revision by its content.
    const keys = differingKeys(ours, cleanly).filter((key) => !trial.shop || key !== "taskDefinition");
    const unlike = keys.map(
      (key) => `${key} is ${JSON.stringify(ours[key])}, not ${JSON.stringify(cleanly[key])}`,
    );
    finishes(unlike.length > 0 && `Unlike after the clean run, ${unlike.join("; ")}.`);

    if (trial.tasks || wasRolledBack) return;
    // A forced deployment shows in no setting, so nothing says that it was made if its apply never learned that.
    const repeats = (faulty.isKilled || unknowableWrite(faulty)) && trial.to.force_new_deployment ? 1 : 0;
    const extra = rollouts - clean.end.rollouts;
    finishes(
      (extra < 0 || extra > repeats) &&
        `It took ${rollouts} rollouts, and the clean run ${clean.end.rollouts}.`,
    );
  }
}

// One trial of a crowd. Each service of each apply is judged as a release, with the other apply as someone else.
import { MINUTE } from "../../support/world.ts";
import { type Attempt, type Call, nameIn } from "../attempt.ts";
import { AFTER_EVERY_RELEASE, revisionIn } from "../release/invariants.ts";
import { ReleaseRun } from "../release/run.ts";
import type { OthersRelease } from "../release/shop.ts";
import { finishes } from "../run.ts";
import { liveService } from "../stage.ts";
import { isLasting } from "../trials.ts";
import { demandAll } from "../violation.ts";
import type { Applies, Crowd } from "./crowd.ts";
import { IN_A_CROWD } from "./invariants.ts";

/** The calls of one process as they bear on one service. Tasks and revisions may be for any. */
function callsOf({ calls }: Attempt, accessKey: string, name: string): Call[] {
  return calls.flatMap((call) => {
    if (call.request.accessKeyId !== accessKey) return [];
    if (call.shown) return name in call.shown ? { ...call, after: call.shown[name] } : [];
    return call.isWrite && nameIn(call.request) !== name
      ? { ...call, before: undefined, changed: false, started: undefined }
      : call;
  });
}

export class CrowdRun extends ReleaseRun {
  get #crowd(): Crowd {
    return this.stage.terraform as Crowd;
  }

  override async play(): Promise<void> {
    const { stage, trial } = this;
    // After a race, the second apply's state and configuration are the ones that go on.
    const [which, { services }] = Object.entries(trial.to as Applies).at(-1);
    this.config = { [which]: { services } };
    const faulty = await this.applyFaultily();
    if (trial.settles) stage.pass(isLasting(trial) ? MINUTE : undefined);

    for (const [name, core] of this.#crowd.folders[which].services) {
      if (liveService(stage, name) && !core.instance.state)
        finishes((await stage.time.run(core.import(`main/${name}`)))[0]);
    }
    if (isLasting(trial)) {
      await this.applyAgain();
      this.mend();
    }
    if (faulty.otherWrite || which === "second") await this.applyBesideRelease();
    const last = await this.applyAgain();
    finishes(last.errors[0]);
    const { action, errors } = last.action === "none" ? last : await this.applyAgain();
    finishes(errors[0] ?? (action !== "none" && `The plan after it is: ${action}.`));

    stage.pass();
    for (const config of services) {
      const service = liveService(stage, config.name);
      finishes(!service && `Service ${config.name} is gone.`);
      this.judgeRevision(service, config, this.#pipelineOf(config.name).at(-1));
    }
  }

  #pipelineOf(name: string): readonly OthersRelease[] {
    return this.stage.releasers.find((each) => each.name === name)?.deployed ?? [];
  }

  protected override async judge(latest: Attempt): Promise<void> {
    const { stage, trial, history, read } = this;
    const truth = { stage, trial, read, tasks: stage.sim.standaloneTasks() };
    for (const [index, name] of this.#crowd.names.entries()) {
      const parts = Object.entries(latest.config as Applies).map(([which, { services }]) => {
        const { accessKey, outcomes, applyStart, services: cores } = this.#crowd.folders[which];
        return {
          ...latest,
          ...(which === "second" && { stop: undefined }),
          which,
          applyStart,
          config: services[index],
          outcome: outcomes[index],
          calls: callsOf(latest, accessKey, name),
          state: cores.get(name).instance.state,
        };
      });
      for (const part of parts) {
        const rival = parts.find((other) => other !== part);
        const raced = (rival?.calls ?? [])
          .filter((call) => call.started && revisionIn(call))
          .map((call) => ({ arn: this.#arnOf(revisionIn(call)), order: call.order }));
        const theirs = [...this.#pipelineOf(name), ...raced].sort((a, b) => a.order - b.order);
        const evidence = { ...part, ...truth, rival, theirs, service: liveService(stage, name) };
        const when = `Apply ${history.length} (${part.which}, ${name})`;
        demandAll({ ...AFTER_EVERY_RELEASE, ...IN_A_CROWD }, evidence, when);
      }
    }
  }

  #arnOf(taskDefinition: string): string {
    return this.stage.sim.call("DescribeTaskDefinition", { taskDefinition }).taskDefinition.taskDefinitionArn;
  }
}

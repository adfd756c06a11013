import assert from "node:assert/strict";
import fc from "fast-check";
import { stateOf } from "../../src/resource/state/observe.ts";
import { NO_TAG_POLICY } from "../../src/resource/tags.ts";
import { specOf } from "../../src/resource/values.ts";
import { UNAVAILABLE } from "../../src/service/facts.ts";
import { differingFields } from "../../src/service/fields/index.ts";
import type { Fault } from "../../src/simulator/index.ts";
import { anyChange } from "./configs.ts";
import type { Config } from "./core.ts";
import { settingsOf } from "./snapshot.ts";
import { inWorld, type World } from "./world.ts";

export const FAULTS = [
  "refuse",
  "deny",
  "throttle",
  "server-error",
  "server-error-after",
  "lost-reply",
  "garble",
  "stale",
  "stop",
] as const;

export interface Trial {
  readonly from: Config | null;
  readonly to: Config | null;
  readonly fault: (typeof FAULTS)[number];
  /** Picks the call that the fault hits, among those of the same change without a fault. */
  readonly pick: number;
  readonly prefersWrites: boolean;
  readonly times: number;
  /** Whether everything settles before the next apply, or that one follows at once. */
  readonly settles: boolean;
}

const anyTrial: fc.Arbitrary<Trial> = fc
  .record({
    change: anyChange,
    operation: fc.constantFrom("update", "update", "update", "update", "create", "delete"),
    fault: fc.constantFrom(...FAULTS),
    pick: fc.nat(),
    prefersWrites: fc.boolean(),
    times: fc.constantFrom(1, 1, 2),
    settles: fc.boolean(),
  })
  .map(({ change: [from, to], operation, ...rest }) => ({
    from: operation === "create" ? null : from,
    to: operation === "delete" ? null : to,
    ...rest,
  }));

/** Slow enough that a wait takes several polls, each of which a fault may hit. */
const PACE = { stepMs: 200, minuteMs: 10 };

export function trials(count: number, seed: number): Trial[] {
  return fc.sample(anyTrial, { numRuns: count, seed, unbiased: true });
}

/** Runs a change without its fault and with it, and holds the second to the first. Gives whether the apply failed. */
export async function runTrial(trial: Trial): Promise<{ applyFailed: boolean }> {
  const clean = await inWorld(async (world) => {
    const start = await setUp(world, trial);
    assert.deepEqual((await world.core.attempt(trial.to)).errors, []);
    return { calls: world.sim.log.slice(start).map(({ operation }) => operation), end: finish(world) };
  }, PACE);

  return inWorld(async (world) => {
    await setUp(world, trial);
    let hits = 0;
    const fault = faultOf(trial, clean.calls, world, () => hits++);
    const disarm = world.sim.inject(fault);
    const { errors } = await world.core.attempt(trial.to);
    disarm();
    assert.ok(hits > 0, "The fault never hit.");
    assertStateIsTrue(world, fault, errors.length > 0);

    if (trial.settles) world.pass();
    await world.core.apply(trial.to);
    assert.deepEqual(finish(world), clean.end);
    return { applyFailed: errors.length > 0 };
  }, PACE);
}

async function setUp({ core, ecs, sim, pass }: World, { from }: Trial): Promise<number> {
  if (from) {
    assert.deepEqual((await core.attempt({ ...from, wait_for_steady_state: false })).errors, []);
    pass();
    if (ecs.service().deploymentController?.type === "CODE_DEPLOY") ecs.addDeploymentGroup();
  }
  return sim.log.length;
}

function faultOf(trial: Trial, calls: readonly string[], { core }: World, count: () => void): Fault {
  const { fault, pick, times } = trial;
  const writes = /^(Create|Update|Delete|Tag|Untag)/;
  const preferred = trial.prefersWrites && calls.some((each) => writes.test(each)) ? writes : /./;
  const operation = fault === "stale" ? /^DescribeServices$/ : preferred;
  const skip = pick % calls.filter((each) => operation.test(each)).length;
  if (fault !== "stop") return { kind: fault, operation, skip, times, onHit: count };
  const onHit = () => {
    count();
    core.interrupt();
  };
  return { kind: "observe", operation, skip, onHit };
}

function assertStateIsTrue({ core, ecs }: World, fault: Fault, failed: boolean): void {
  const active = ecs.activeServices();
  const { state } = core.instance;
  assert.ok(active.length <= 1, "The service was doubled.");
  if (active.length === 0)
    return void assert.ok(failed || state === null, "State holds a service that is gone.");
  assert.ok(state, "A live service is missing from state.");
  assert.ok(!core.tainted, "A service that ECS did not fail is tainted.");

  // Nothing can tell a stale refresh from a true one, and the next refresh corrects it.
  if (fault.kind === "stale" && fault.skip === 0) return;
  const facts = { targetGroups: UNAVAILABLE, latestRevision: "web:2" } as const;
  const live = specOf(stateOf(ecs.service(), state, facts, NO_TAG_POLICY));
  assert.deepEqual(differingFields(specOf(state), live), [], "State differs from the simulator.");
}

/** The service once all has settled, and how many rollouts it took to get there. */
function finish({ ecs, sim, pass }: World) {
  pass();
  if (ecs.activeServices().length === 0) return { gone: true };
  const { serviceDeployments } = sim.call("ListServiceDeployments", { cluster: "main", service: "web" });
  return { settings: settingsOf(ecs.service()), rollouts: serviceDeployments.length + ecs.releases().length };
}

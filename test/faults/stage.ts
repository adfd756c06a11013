// The world of a trial, set up to the moment before its change.
import type { LoggedRequest, OperationName } from "../../src/simulator/index.ts";
import type { Instance } from "../../src/terraform/provider.ts";
import type { Core } from "../support/core.ts";
import { WRITE } from "../support/ecs.ts";
import { Stack } from "../support/stack.ts";
import { inWorld, type World } from "../support/world.ts";
import { Crowd } from "./crowd/crowd.ts";
import { controllerOf, HAND_MADE, type Holds, OTHER_WRITERS } from "./others.ts";
import { Releaser, stockShop } from "./release/shop.ts";
import { MemoryNetwork, VirtualTime } from "./sandbox.ts";
import type { Change, Trouble } from "./trials.ts";
import { demand } from "./violation.ts";

/** What applying the first configuration did. Repeating that is much cheaper than applying it again. */
export interface SetUp {
  readonly writes: readonly LoggedRequest[];
  readonly instances: readonly Instance[];
}

export interface Stage extends World {
  /** What plans and applies: `core` itself, in a release the stack that it is part of, or a crowd. */
  readonly terraform: Core | Stack | Crowd;
  /** The pipeline of "web", and of each service that has one. */
  readonly releaser: Releaser;
  readonly releasers: readonly Releaser[];
  readonly time: VirtualTime;
  readonly network: MemoryNetwork;
  readonly setUp: SetUp;
  /** Whether a service still has the setting that was made by hand. */
  readonly handMade?: Holds;
}

export const isWrite = ({ operation }: LoggedRequest) =>
  WRITE.test(operation) || /^(Register|Deregister|Run)/.test(operation);

/** Slow enough that a wait takes several polls, each of which a fault may hit. */
const PACE = { stepMs: 200, minuteMs: 10 };
/** A release has more waits than one. */
const RELEASE_PACE = { ...PACE, stepMs: 80 };
const HOUR = 3_600_000;

export function onStage<T>(
  change: Change & Pick<Trouble, "isImageMissing">,
  play: (stage: Stage) => Promise<T>,
  earlier?: SetUp,
): Promise<T> {
  const time = new VirtualTime();
  const { shop, families } = change;
  const setting = change.handMade && HAND_MADE[change.handMade];

  async function story(world: World): Promise<T> {
    const { core, ecs, sim, pass } = world;
    // Requests that are sent together arrive in turn, so that each has its effect before the next is looked at.
    const network = new MemoryNetwork(sim.accept, families && ((arrive) => time.after(0, arrive)));
    const terraform = families ? new Crowd(world, families, time) : shop ? new Stack(core) : core;
    const cores = "cores" in terraform ? terraform.cores : [core];
    const releaser = new Releaser(world, time.order);
    setting?.prepare?.(world);
    if (shop) stockShop(world, change.isImageMissing);
    for (const each of cores) each.settings.preflight = shop?.preflight;
    if (earlier) {
      for (const { operation, input } of earlier.writes) sim.call(operation as OperationName, input);
      for (const [index, each] of cores.entries()) each.instance = earlier.instances[index];
    } else if (change.from) {
      demand("the clean run succeeds", (await time.run(terraform.attempt(change.from))).errors[0]);
    }
    const setUp = { writes: sim.log.filter(isWrite), instances: cores.map(({ instance }) => instance) };
    // To a whole hour, so that polls fall alike whichever way the service came to be.
    pass(HOUR - (time.now() % HOUR));
    addDeploymentGroup(world);
    const handMade = setting?.make(world, ecs.service());
    // A stale read shows what was before the latest write, and the edit by hand is older than any lag.
    if (handMade) ecs.update({});
    pass();
    const releasers = [
      releaser,
      ...(shop?.alsoReleased ?? []).map((name) => new Releaser(world, time.order, name)),
    ];
    for (const move of shop?.earlierMoves ?? []) {
      for (const each of releasers) each.make(move);
      pass();
    }
    core.tainted = shop?.replacement === "taint";
    if (shop?.replacement === "deletion") OTHER_WRITERS.deletion.write(world, ecs.service());
    return play({ ...world, terraform, releaser, releasers, time, network, handMade, setUp });
  }
  return inWorld(story, shop ? RELEASE_PACE : PACE, time);
}

/** The service that is active: the one of this name in a crowd, and otherwise the only one, under whatever name. */
export function liveService({ ecs, sim }: World, name?: string) {
  const { serviceArns } = sim.call("ListServices", { cluster: "main" });
  const arn = serviceArns.find((each) => !name || each.endsWith(`/${name}`));
  return arn ? ecs.service(arn) : undefined;
}

export function addDeploymentGroup(world: World): void {
  const service = liveService(world);
  if (service && controllerOf(service) === "CODE_DEPLOY") world.ecs.addDeploymentGroup(service.serviceName);
}

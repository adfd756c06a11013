import type { Service } from "@aws-sdk/client-ecs";

import { counted } from "../service/words.ts";
import { describe } from "./locate.ts";
import type { Run } from "./run.ts";
import { type Delay, isRefusal, isUnanswered, whileSettling } from "./settling.ts";

const ALREADY_GOING = /^(ServiceNotFound|ServiceNotActive|ClusterNotFound)Exception/;

const DELETE_DELAYS: readonly Delay[] = [
  {
    matches: /deployments are active|DependencyViolation/i,
    patienceMs: Infinity,
    waitingFor: "what still uses it",
  },
  // An autoscaler can raise the count again between our two calls.
  { matches: /scaled above 0/i, patienceMs: 120_000, waitingFor: "its desired count to stay at 0" },
];

export interface DeleteJob {
  readonly force: boolean;
  readonly isDaemon: boolean;
}

export async function deleteService(run: Run, job: DeleteJob): Promise<void> {
  // This read only makes sure of the account. It may be stale, so the writes go out whatever it says.
  run.service = await run.glance();
  try {
    await whileSettling(run, DELETE_DELAYS, () => scaleDownAndDelete(run, job));
  } catch (thrown) {
    if (!isRefusal(thrown, ALREADY_GOING)) throw thrown;
  }
  for await (const _ of run.polls()) {
    const service = await describe(run.aws, run.address, run.limits);
    if (!service || service.status === "INACTIVE") return;
    run.progress.status(`draining, ${counted(service.runningCount ?? 0, "task")} still running`);
  }
}

async function scaleDownAndDelete(run: Run, { force, isDaemon }: DeleteJob): Promise<void> {
  const address = { cluster: run.address.cluster, service: run.address.name };
  if (!force && !isDaemon) {
    const scaled = await scaleToZero(run, address);
    run.record(scaled, (service) => service.desiredCount === 0);
  }
  await run.aws.ecs.deleteService({ ...address, ...(force && { force }) }, run.graceLimits);
  run.wrote = true;
}

async function scaleToZero(
  run: Run,
  address: { cluster: string; service: string },
): Promise<Service | undefined> {
  try {
    return (await run.aws.ecs.updateService({ ...address, desiredCount: 0 }, run.graceLimits)).service;
  } catch (thrown) {
    // DeleteService will tell whether it took effect, and its refusal leads back here.
    if (isUnanswered(thrown)) return undefined;
    throw thrown;
  }
}

import { randomUUID } from "node:crypto";
import type { CreateServiceRequest, Service } from "@aws-sdk/client-ecs";
import type { Limits } from "../../../aws/api.ts";
import { AwsError } from "../../../aws/errors.ts";
import { OperationError } from "../../../aws/operation-error.ts";
import { isRefusal, type Write } from "../../../aws/writes.ts";
import { printable, quoted } from "../../../framework/text.ts";
import type { Address } from "../address.ts";
import type { BeforeRelease } from "../before-release.ts";
import { primaryDeployment } from "../live.ts";
import type { Predecessor } from "../lookups.ts";
import { runsTaskDefinition } from "../rollout.ts";
import { controllerOf, isDaemon, type Spec } from "../spec.ts";
import { runBeforeRelease } from "./before-release/steps.ts";
import { CREATE_DELAYS, NAME_IN_USE } from "./delays.ts";
import { describeRunning } from "./evidence.ts";
import { awaitRollout } from "./follow.ts";
import { checkNotReleasedSince, inheritRevision } from "./inherit.ts";
import { importId, serviceIn } from "./locate.ts";
import { findPredecessor, type Successor } from "./predecessor.ts";
import { preflightRelease } from "./preflight.ts";
import { createRequest } from "./requests.ts";
import type { Run } from "./run.ts";

export interface CreateJob {
  readonly spec: Spec;
  readonly wait: boolean;
  readonly beforeRelease: BeforeRelease;
  readonly successor: Successor;
  /** The configuration leaves the count to someone else, such as an autoscaler. */
  readonly keepsCount: boolean;
}

export async function createService(run: Run, job: CreateJob): Promise<void> {
  const { wait } = job;
  await checkNameIsFree(run);
  const predecessor = await predecessorOf(run, job);
  const count = job.keepsCount && !isDaemon(job.spec) && predecessor?.desiredCount;
  const source = job.successor.part && predecessor;
  const spec = await prepareRelease(
    run,
    job,
    count ? { ...job.spec, desired_count: count } : job.spec,
    source,
  );
  // One token for every attempt makes a repeated request succeed without a second service.
  const request = createRequest(spec, randomUUID());
  const create: Write<Service> = {
    action: "ecs:CreateService",
    send: (limits) => send(run, request, limits),
    // The name was free just before our request, so a service that has it now, and runs what we asked for, is ours.
    async find() {
      const service = await run.describeActive();
      return service && runsTaskDefinition(service, spec.task_definition) && service;
    },
    record(service) {
      run.recordWrite({ ...service, tags: service.tags ?? request.tags }, () => true);
      run.progress.events({ ...service, events: [] });
      const id = controllerOf(spec) === "ECS" ? primaryDeployment(service)?.id : undefined;
      if (wait) run.rollout = id ? { kind: "ecs", id, forced: false } : { kind: "steady" };
    },
  };
  await run.retryDuring(CREATE_DELAYS, () => run.write(create));
  await run.read();
  if (wait) await awaitRollout(run);
  if (source) await checkNotReleasedSince(run, source);
}

/** A pipeline's image must not be lost to a failed read. A count may be, as an autoscaler sets it again. */
async function predecessorOf(
  run: Run,
  { successor, keepsCount }: CreateJob,
): Promise<Predecessor | undefined> {
  if (successor.part) return findPredecessor(run.aws, successor, run.limits);
  return keepsCount ? run.optional((limits) => findPredecessor(run.aws, successor, limits)) : undefined;
}

/** What comes before the service: its revision, preflight and `before_release`. Gives the service to create. */
async function prepareRelease(
  run: Run,
  { beforeRelease, successor: { part } }: CreateJob,
  spec: Spec,
  source: Predecessor | undefined,
): Promise<Spec> {
  const { task_definition: template } = spec;
  if (!template) return spec;
  const reference = source && part ? await inheritRevision(run, source, template, part) : template;
  await preflightRelease(run, reference, spec);
  if (beforeRelease.steps.length === 0) return { ...spec, task_definition: reference };
  // A bare family may gain a revision while the tasks run, and the name a holder.
  const revision = await runBeforeRelease(run, beforeRelease, reference, spec);
  await checkNameIsFree(run);
  if (source) await checkNotReleasedSince(run, source);
  return { ...spec, task_definition: revision };
}

async function send(run: Run, request: CreateServiceRequest, limits: Limits): Promise<Service> {
  try {
    return serviceIn(await run.aws.ecs.createService(request, limits), "ecs:CreateService");
  } catch (thrown) {
    if (!isRefusal(thrown, NAME_IN_USE)) throw thrown;
    // Had an earlier attempt made the service, our token would have been accepted.
    await checkNameIsFree(run);
    throw new AwsError("refused", thrown.action, thrown.code, `ECS still holds the name (${thrown.message})`);
  }
}

/** ECS's own answer to a name in use, "not idempotent", says neither who has it nor what to do. */
async function checkNameIsFree(run: Run): Promise<void> {
  // A service that was just deleted can still read as ACTIVE.
  for await (const elapsed of run.polls()) {
    const holder = await run.describeActive();
    if (!holder) return;
    if (elapsed >= 1000) throw nameTaken(run.address, holder);
  }
}

function nameTaken(address: Address, holder: Service): OperationError {
  const when = holder.createdAt ? `on ${holder.createdAt.toISOString()}` : "earlier";
  const who = holder.createdBy ? ` by ${holder.createdBy}` : "";
  return new OperationError(
    `The name ${quoted(address.name)} is taken in cluster ${quoted(address.cluster)}`,
    [
      printable(`It belongs to ${holder.serviceArn}, created ${when}${who}. ${describeRunning(holder)}`),
      "This apply did not create it. An earlier one may have, if it was stopped before it could save its state.",
      `To manage that service here, import it with the id ${quoted(importId(address))}.\n` +
        "To run a new one beside it, as create_before_destroy does, use name_prefix instead of name.",
    ],
  );
}

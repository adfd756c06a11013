import { randomUUID } from "node:crypto";
import type { CreateServiceRequest, Service } from "@aws-sdk/client-ecs";
import { AwsError } from "../aws/errors.ts";
import { primaryDeployment } from "../service/live.ts";
import type { Address } from "../service/names.ts";
import { createRequest } from "../service/requests.ts";
import { controllerOf, type Spec } from "../service/spec.ts";
import { printable, quoted } from "../service/words.ts";
import { whatRuns } from "./evidence.ts";
import { Failure } from "./failure.ts";
import { awaitRollout } from "./follow.ts";
import type { Run } from "./run.ts";
import { type Delay, IAM_AND_ELB_DELAYS, isRefusal, optional, whileSettling } from "./settling.ts";

const NAME_IN_USE = /not idempotent/i;

const CREATE_DELAYS: readonly Delay[] = [
  ...IAM_AND_ELB_DELAYS,
  { matches: /^ClusterNotFoundException/, patienceMs: 60_000, waitingFor: "the cluster to appear" },
  { matches: /still Draining/i, patienceMs: Infinity, waitingFor: "the old service of this name to drain" },
  { matches: NAME_IN_USE, patienceMs: 120_000, waitingFor: "ECS to free the name" },
];

export async function createService(run: Run, spec: Spec, wait: boolean): Promise<void> {
  await refuseTakenName(run);
  // One token for every attempt makes a repeated request succeed without a second service.
  const request = createRequest(spec, randomUUID());
  const service = await whileSettling(run, CREATE_DELAYS, () => send(run, request));
  run.record({ ...service, tags: service.tags ?? request.tags }, () => true);
  run.progress.events({ ...service, events: [] });

  const id = controllerOf(spec) === "ECS" ? primaryDeployment(service)?.id : undefined;
  if (wait) run.rollout = id ? { kind: "ecs", id, forced: false } : { kind: "steady" };
  await run.read();
  if (wait) await awaitRollout(run);
}

async function send(run: Run, request: CreateServiceRequest): Promise<Service> {
  try {
    const { service } = await run.aws.ecs.createService(request, run.graceLimits);
    return service?.serviceArn ? service : await run.look();
  } catch (thrown) {
    if (!(thrown instanceof AwsError)) throw thrown;
    if (thrown.failure === "uncertain") return await recover(run, thrown);
    if (!isRefusal(thrown, NAME_IN_USE)) throw thrown;
    await refuseTakenName(run);
    throw new AwsError(
      thrown.failure,
      thrown.action,
      thrown.code,
      `ECS still holds the name (${thrown.message})`,
    );
  }
}

/** The name was free just before our request, so a service that has it now is ours. */
async function recover(run: Run, cause: AwsError): Promise<Service> {
  const service = await optional(run.glance(run.graceLimits));
  if (service) return service;
  // An earlier attempt went unanswered, and the last one met a delay that is worth waiting out.
  if (CREATE_DELAYS.some(({ matches }) => isRefusal(cause, matches))) throw cause;
  const { cluster, name } = run.address;
  throw new Failure(`It is not certain whether ${run.subject} was created`, [
    `${cause.action} got no usable answer (${cause.message}), and ECS does not show the service.`,
    `Apply again. If the name then turns out to be taken, import ${quoted(`${cluster}/${name}`)}.`,
  ]);
}

/** ECS's own answer to a name in use, "not idempotent", says neither who has it nor what to do. */
async function refuseTakenName(run: Run): Promise<void> {
  // A service that was just deleted can still read as ACTIVE.
  for await (const elapsed of run.polls()) {
    const holder = await run.glance();
    if (!holder) return;
    if (elapsed >= 1000) throw nameTaken(run.address, holder);
  }
}

function nameTaken({ cluster, name }: Address, holder: Service): Failure {
  const when = holder.createdAt ? `on ${holder.createdAt.toISOString()}` : "earlier";
  const who = holder.createdBy ? ` by ${holder.createdBy}` : "";
  return new Failure(`The name ${quoted(name)} is taken in cluster ${quoted(cluster)}`, [
    printable(
      `It belongs to ${holder.serviceArn}, created ${when}${who}. ${whatRuns(holder)} Nothing was changed.`,
    ),
    `To manage that service here, import it with the id ${quoted(`${cluster}/${name}`)}.\n` +
      "To run a new one beside it, as create_before_destroy does, use name_prefix instead of name.",
  ]);
}

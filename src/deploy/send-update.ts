import type { Service, UpdateServiceRequest } from "@aws-sdk/client-ecs";
import { AwsError } from "../aws/errors.ts";
import type { Facts } from "../service/facts.ts";
import { differingFields } from "../service/fields/index.ts";
import { liveSpec, primaryDeployment } from "../service/live.ts";
import { updateRequest } from "../service/requests.ts";
import { type EcsRollout, standingOf } from "../service/rollout.ts";
import { controllerOf } from "../service/spec.ts";
import { type Aim, notHeld, unmet } from "../service/steps.ts";
import { listed } from "../service/words.ts";
import { whatRuns } from "./evidence.ts";
import { Failure, LaunchTypeFailure } from "./failure.ts";
import { followDeployment } from "./follow.ts";
import type { Run } from "./run.ts";
import { backOff, IAM_AND_ELB_DELAYS, isRefusal, isUnanswered, optional, whileSettling } from "./settling.ts";

/** How long to look for the effect of an unanswered call. Repeating a forced one would deploy twice. */
const LOOK_MS = { forced: 10_000, repeatable: 250 };

/** Sends one UpdateService, exactly once in effect, and reads it back. A deployment that it starts becomes the run's. */
export async function sendUpdate(run: Run, aim: Aim, facts: Facts): Promise<void> {
  const before = run.current;
  const reply = await untilAnswered(run, aim, facts).catch((thrown: unknown) => {
    throw isRefusal(thrown, /No launch type to fall back to/i) ? launchTypeFailure(run, aim) : thrown;
  });

  const id = controllerOf(liveSpec(reply)) === "ECS" ? newDeploymentId(before, reply) : undefined;
  if (id) {
    const rollout: EcsRollout = {
      kind: "ecs",
      id,
      previous: primaryDeployment(before)?.id,
      forced: aim.redeploy,
    };
    run.rollout = rollout;
    run.redeployed ||= aim.redeploy;
    run.record(reply, (service) => standingOf(rollout, service) !== "absent");
    await followDeployment(run, rollout, "seen");
  } else {
    run.rollout ??= { kind: "steady" };
    const moved = differingFields(liveSpec(before), liveSpec(reply), aim.fields);
    const shows = (service: Service): boolean =>
      differingFields(liveSpec(before), liveSpec(service), moved).length > 0;
    run.record(reply, (service) => moved.length === 0 || shows(service));
    await run.read();
  }

  // A field that the reply had and a later read lacks was changed by someone else, or rolled back.
  const ignored = notHeld(
    { ...aim, fields: notHeld(aim, liveSpec(reply), facts) },
    liveSpec(run.current),
    facts,
  );
  if (ignored.includes("launch_type")) throw launchTypeFailure(run, aim);
  if (ignored.length > 0) throw notHeldFailure(run, ignored);
}

function newDeploymentId(before: Service, after: Service): string | undefined {
  const known = (before.deployments ?? []).map(({ id }) => id);
  const unknown = (after.deployments ?? []).filter(({ id }) => !known.includes(id));
  return (
    unknown.find(({ status }) => status === "PRIMARY") ??
    unknown.find((each) => each.rolloutState === "FAILED")
  )?.id;
}

/** UpdateService has no idempotency token, so after a lost reply it looks before it sends again. */
async function untilAnswered(run: Run, aim: Aim, facts: Facts): Promise<Service> {
  const request = updateRequest(aim);
  const before = run.current;
  const tookEffect = (service: Service): boolean =>
    request.forceNewDeployment
      ? newDeploymentId(before, service) !== undefined
      : unmet(aim, liveSpec(service), facts).length === 0;

  const lookMs = request.forceNewDeployment ? LOOK_MS.forced : LOOK_MS.repeatable;

  for (let attempt = 0; ; attempt++) {
    const answer = await send(run, request);
    if (!(answer instanceof AwsError)) return answer;
    const found = await lookFor(run, tookEffect, Math.min(lookMs, run.remainingMs / 3));
    if (found) return found;
    await backOff(run, attempt, answer);
  }
}

async function send(run: Run, request: UpdateServiceRequest): Promise<Service | AwsError> {
  try {
    const { service } = await whileSettling(run, IAM_AND_ELB_DELAYS, () =>
      run.aws.ecs.updateService(request, run.graceLimits),
    );
    return service?.serviceArn
      ? service
      : new AwsError("uncertain", "ecs:UpdateService", "EmptyReply", "the reply held no service");
  } catch (thrown) {
    if (isUnanswered(thrown)) return thrown;
    throw thrown;
  }
}

async function lookFor(
  run: Run,
  tookEffect: (service: Service) => boolean,
  forMs: number,
): Promise<Service | undefined> {
  // The first look happens even after Ctrl-C, so that a deployment which did start is remembered.
  const first = await optional(run.glance(run.graceLimits));
  if (first && tookEffect(first)) return first;
  for await (const _ of run.polls(forMs)) {
    const service = await run.look();
    if (tookEffect(service)) return service;
  }
  return undefined;
}

function launchTypeFailure(run: Run, { target }: Aim): Failure {
  return new LaunchTypeFailure(`The ${run.subject} cannot return to the ${target.launch_type} launch type`, [
    "ECS returns a service only to the launch type that it was created with, and this one was not created with that.",
    whatRuns(run.current),
    "Use a capacity_provider_strategy to move it in place. If launch_type stays, the next plan replaces the service.",
  ]);
}

export function notHeldFailure(run: Run, fields: readonly string[]): Failure {
  return new Failure(`The ${run.subject} does not have the planned ${listed(fields)}`, [
    "ECS accepted the change, but now shows something else. State holds what it shows.",
    whatRuns(run.current),
    "Plan again to see the difference.",
  ]);
}

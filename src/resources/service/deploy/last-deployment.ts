// Finds out how a deployment ended that no apply saw succeed, so that a plan can say so before it repeats a failure.

import type { Limits } from "../../../aws/api.ts";
import { optional } from "../../../aws/deadline.ts";
import { explainTasks } from "../../../ecs/evidence/explain.ts";
import { quoteReason } from "../../../ecs/evidence/quote.ts";
import type { Session } from "../../../ecs/session.ts";
import { rolloutStatus, wasRolledBack } from "../rollout.ts";
import type { CodeDeployRollout, EcsRollout, LastDeployment } from "../state/private-state.ts";
import { getDeployment, hasEnded } from "./codedeploy/deployments.ts";
import type { Refreshed } from "./pending.ts";
import { findRecord, isUnfinished } from "./records.ts";

/** "ended" is a success, or a deployment that another has superseded. */
type Fate = "open" | "ended" | { readonly reason: string };

/** Undefined once there is nothing to remember. */
export async function checkLastDeployment(
  session: Session,
  refreshed: Refreshed,
  last: LastDeployment | undefined,
): Promise<LastDeployment | undefined> {
  if (!last || last.failure !== undefined) return last;
  const { rollout } = last;
  const ask = <T>(call: (limits: Limits) => Promise<T>) => optional(refreshed.clock, session.stop, call);
  const fate = await ask((limits) =>
    rollout.kind === "ecs"
      ? fateInEcs(refreshed, rollout, limits)
      : fateInCodeDeploy(refreshed, rollout, limits),
  );
  if (fate === "ended") return undefined;
  const reason = typeof fate === "object" ? fate.reason : !fate && failureEvent(refreshed, rollout.id);
  if (!reason) return last;
  const stopped = (await ask((limits) => whyTasksStopped(session, refreshed, rollout.id, limits))) ?? [];
  return { ...last, failure: [quoteReason(reason), ...stopped].filter(Boolean).join("\n\n") };
}

async function fateInEcs(refreshed: Refreshed, rollout: EcsRollout, limits: Limits): Promise<Fate> {
  const { service } = refreshed;
  const status = rolloutStatus(rollout, service);
  if (status === "COMPLETED") return "ended";
  if (status === "IN_PROGRESS") return "open";
  const ours = service.deployments?.find(({ id }) => id === rollout.id);
  if (ours?.rolloutState === "FAILED") return { reason: ours.rolloutStateReason ?? "ECS gave no reason." };
  const record = await findRecord(refreshed, rollout.id, limits);
  if (record?.status?.startsWith("ROLLBACK")) return { reason: record.statusReason ?? "It was rolled back." };
  // A stale read shows the deployment before ours too.
  return isUnfinished(record) || (!record && wasRolledBack(rollout, service)) ? "open" : "ended";
}

async function fateInCodeDeploy(
  { aws }: Refreshed,
  { id }: CodeDeployRollout,
  limits: Limits,
): Promise<Fate> {
  const info = await getDeployment(aws, id, limits);
  if (!hasEnded(info)) return "open";
  if (info.status === "Succeeded") return "ended";
  return { reason: info.errorInformation?.message ?? `CodeDeploy deployment ${id} is ${info.status}.` };
}

/** For a role that may not read deployments. */
function failureEvent({ service }: Refreshed, id: string): string | undefined {
  return service.events?.find(({ message }) => message?.includes(`(deployment ${id}) deployment failed`))
    ?.message;
}

/** ECS shows a stopped task for about an hour. No log is read, since the text is stored in state. */
async function whyTasksStopped(
  session: Session,
  { aws, address: { cluster, name } }: Refreshed,
  id: string,
  limits: Limits,
): Promise<string[]> {
  const { taskArns = [] } = await aws.ecs.listTasks(
    { cluster, serviceName: name, desiredStatus: "STOPPED" },
    limits,
  );
  const { tasks = [] } =
    taskArns.length > 0 ? await aws.ecs.describeTasks({ cluster, tasks: taskArns }, limits) : {};
  const ofDeployment = tasks.filter(({ startedBy }) => startedBy === id);
  return explainTasks({ ...session, logLines: 0 }, aws, ofDeployment);
}

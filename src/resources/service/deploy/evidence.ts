import type { Service, Task } from "@aws-sdk/client-ecs";
import { AwsError } from "../../../aws/errors.ts";
import { asResult, couldNotRead, withinTime } from "../../../ecs/evidence/attempt.ts";
import { adviceFor } from "../../../ecs/evidence/causes.ts";
import { examineTasks, gistOf, quoteRunningTask } from "../../../ecs/evidence/explain.ts";
import { quoteReason } from "../../../ecs/evidence/quote.ts";
import { shortName } from "../../../ecs/names.ts";
import { counted, printable } from "../../../framework/text.ts";
import { liveSpec } from "../fields/specs.ts";
import { primaryDeployment, primaryTaskSet } from "../live.ts";
import type { Run } from "./run.ts";
import { targetsOf, unhealthyIn } from "./targets.ts";

export interface Evidence {
  /** Why tasks stopped, what they logged, what the load balancer and ECS said, and what to look at, as paragraphs. */
  readonly findings: readonly string[];
  /** The sentence that ends the error of a deployment that has failed. */
  readonly whatToDo: string;
  readonly hasStoppedTasks: boolean;
  /** These include tasks that ECS could not launch, and stopped ones that could not be read. */
  readonly hasFailedTasks: boolean;
}

const MOST_EVENTS = 4;
const ROUTINE_EVENT =
  /has (started|stopped) \d+|steady state|registered \d+ (target|instance)|begun draining|deployment completed/;

const failedHealthChecks = ({ stoppedReason = "" }: Task): boolean => /ELB health check/.test(stoppedReason);

/**
 * Why the tasks of a deployment stopped, be it ECS's or CodeDeploy's; without one, those of the primary one.
 * It never fails, since that would hide the real error, and its calls have time of their own.
 */
export async function gatherEvidence(run: Run, deploymentId: string | undefined): Promise<Evidence> {
  const taskSet = run.service && primaryTaskSet(run.service);
  const id = deploymentId ?? (taskSet ?? primaryDeployment(run.service))?.id;
  const stopped = await tasksOf(run, id, "STOPPED");
  const failed = stopped instanceof AwsError ? [] : stopped;
  const events = recentEvents(run);
  const containerOf = (task: Task) => (failedHealthChecks(task) ? balancedContainer(run) : undefined);
  const [ofTasks, ofTargets] = await Promise.all([
    examineTasks(run.session, run.aws, failed, containerOf),
    explainTargets(run, events, failed.length === 0 || failed.some(failedHealthChecks)),
  ]);
  const isStillRunning = Array.isArray(stopped) && failed.length === 0 && ofTargets.isUnhealthy;
  const notable = notableEvents(events);
  const findings = [
    stopped instanceof AwsError ? couldNotRead("The stopped tasks", stopped) : "",
    ...ofTasks.paragraphs,
    isStillRunning ? await logOfRunningTask(run, id) : "",
    ...ofTargets.paragraphs,
    notable.length > 0 ? `ECS said:\n${notable.map((message) => `- ${message}`).join("\n")}` : "",
    ...notable.map((message) => adviceFor(message) ?? ""),
  ];
  const logGroup = ofTargets.isUnhealthy ? undefined : ofTasks.logGroup;
  return {
    findings: [...new Set(findings)],
    whatToDo: logGroup
      ? `Look in log group ${quoteReason(logGroup)} for the cause, fix it and apply again.`
      : "Fix the cause and apply again.",
    hasStoppedTasks: failed.length > 0,
    // A task set has no count of failed tasks, so only ECS's events tell of those that could not be read.
    hasFailedTasks:
      failed.length > 0 ||
      run.hadFailedTasks.has(id) ||
      (!!taskSet && events.some((message) => / unable to /.test(message))),
  };
}

/** The tasks of a deployment, but for those that ECS stopped only because it needed fewer. */
function tasksOf(
  run: Run,
  id: string | undefined,
  desiredStatus: "RUNNING" | "STOPPED",
): Promise<Task[] | AwsError> {
  const { cluster, name: serviceName } = run.address;
  const matters = ({ startedBy, stoppedReason = "" }: Task): boolean =>
    [id, run.taskSetOf.get(id) ?? id].includes(startedBy) && !stoppedReason.startsWith("Scaling activity");
  return withinTime(run.clock, undefined, async ({ limits }) => {
    let nextToken: string | undefined;
    // A page may be empty, or full of the tasks of other deployments.
    do {
      const page = await run.aws.ecs.listTasks({ cluster, serviceName, desiredStatus, nextToken }, limits);
      const { tasks = [] } = page.taskArns?.length
        ? await run.aws.ecs.describeTasks({ cluster, tasks: page.taskArns }, limits)
        : {};
      if (tasks.some(matters)) return tasks.filter(matters);
      nextToken = page.nextToken;
    } while (nextToken);
    return [];
  }).catch(asResult);
}

function balancedContainer({ service }: Run): string | undefined {
  return service?.loadBalancers?.[0]?.containerName;
}

/** Within the grace period, ECS leaves an unhealthy task running. */
async function logOfRunningTask(run: Run, id: string | undefined): Promise<string> {
  const tasks = await tasksOf(run, id, "RUNNING");
  const task = Array.isArray(tasks) && tasks.find(({ lastStatus }) => lastStatus === "RUNNING");
  return task ? quoteRunningTask(run.session, run.aws, task, balancedContainer(run)) : "";
}

/** Tasks that have crashed fail their health checks too, so samples count only if health `mayBeTheCause`. */
async function explainTargets(
  run: Run,
  events: readonly string[],
  mayBeTheCause: boolean,
): Promise<{ paragraphs: string[]; isUnhealthy: boolean }> {
  const targets = targetsOf(run);
  const ofEvents = events.flatMap((message) => unhealthyIn(message) ?? []);
  if (mayBeTheCause && ofEvents.length + targets.reasons.size === 0) await targets.sample();
  const reasons = [...new Set([...(mayBeTheCause ? targets.reasons : []), ...ofEvents])].slice(-MOST_EVENTS);
  if (reasons.length > 0)
    return {
      paragraphs: [reasons.join("\n"), ...reasons.flatMap((each) => adviceFor(each) ?? [])],
      isUnhealthy: true,
    };
  const error = mayBeTheCause ? targets.error : undefined;
  return { paragraphs: error ? [couldNotRead("The health of the targets", error)] : [], isUnhealthy: false };
}

/** Oldest first. A resumed wait began after the events that explain it. */
function recentEvents({ writes, progress, service }: Run): string[] {
  const events = writes.anyDone ? progress.newEvents : (service?.events ?? []).slice(0, 20).reverse();
  return events.map(({ message = "" }) => message);
}

/** The latest that differ by more than ids. One that names a well-known cause is never crowded out by others. */
function notableEvents(events: readonly string[]): string[] {
  const notable = events.filter((message) => !ROUTINE_EVENT.test(message) && !unhealthyIn(message));
  const distinct = [...new Map(notable.map((message) => [gistOf(message), message])).values()];
  const kept = distinct
    .toSorted((a, b) => Number(!!adviceFor(a)) - Number(!!adviceFor(b)))
    .slice(-MOST_EVENTS);
  return distinct.filter((message) => kept.includes(message)).map((message) => quoteReason(message));
}

/** "The service is on web:41, which runs 2 of 2 tasks." */
export function describeRunning(service: Service): string {
  const revision = liveSpec(service).task_definition;
  const primary = primaryTaskSet(service) ?? primaryDeployment(service);
  const running = primary?.runningCount ?? service.runningCount ?? 0;
  const tasks = `${running} of ${counted(service.desiredCount ?? 0, "task")}`;
  if (!revision) return `The service runs ${tasks}.`;
  const others = (service.deployments ?? []).filter((each) => each !== primary && each.runningCount);
  const rest = others.map(
    ({ taskDefinition = "", runningCount = 0 }) =>
      ` ${shortName(taskDefinition)} still runs ${counted(runningCount, "task")}.`,
  );
  return printable(`The service is on ${shortName(revision)}, which runs ${tasks}.${rest.join("")}`);
}

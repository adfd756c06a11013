import type { ContainerDefinition, Task } from "@aws-sdk/client-ecs";
import type { Aws } from "../../aws/api.ts";
import type { Deadline } from "../../aws/deadline.ts";
import { AwsError } from "../../aws/errors.ts";
import { counted } from "../../framework/text.ts";
import { shortName } from "../names.ts";
import type { Session } from "../session.ts";
import { asResult, withinTime } from "./attempt.ts";
import { adviceFor, adviceForLog } from "./causes.ts";
import { culpritOf, type Failure, hasFailed } from "./culprit.ts";
import { definitionsOf } from "./log-stream.ts";
import { logOf } from "./log-tail.ts";
import { quoteReason } from "./quote.ts";

const MOST_REASONS = 5;
const IDS_AND_ADDRESSES = [
  /\d{4}-\d\d-\d\dT[\d:.]+/,
  /\b[0-9a-f]{8,}(-[0-9a-f]{4,})*\b/,
  /\b\d+([.-]\d+){3}(:\d+)?/,
  /\[?\b[0-9a-f]{1,4}(:[0-9a-f]{0,4}){3,7}(\]:\d+)?/,
];
const VARYING = new RegExp(IDS_AND_ADDRESSES.map(({ source }) => source).join("|"), "gi");

/** What is left of a reason without its ids, addresses and times. Reasons with the same gist are told once. */
export function gistOf(reason: string): string {
  return reason.replace(VARYING, "#");
}

/**
 * Why tasks stopped, as paragraphs of an error: each reason once, the log of the container that failed, or of
 * `container`, and what to look at. It takes a few seconds at most, and a call that fails only makes it shorter.
 */
export async function explainTasks(
  session: Session,
  aws: Aws,
  tasks: readonly Task[],
  container?: string,
): Promise<string[]> {
  return (await examineTasks(session, aws, tasks, () => container)).paragraphs;
}

/** The same, with a container for each task. `logGroup` is where to look if the commonest cause is no well-known one. */
export function examineTasks(
  session: Session,
  aws: Aws,
  tasks: readonly Task[],
  containerOf: (task: Task) => string | undefined,
): Promise<{ paragraphs: string[]; logGroup: string | undefined }> {
  return withinTime(session.clock, undefined, async (deadline) => {
    const groups = grouped(await failuresOf(aws, tasks, containerOf, deadline));
    const told = await Promise.all(
      groups.slice(0, MOST_REASONS).map(async ({ latest, count }) => {
        const reason = reasonOf(latest);
        const { paragraph, lines = [], group } = await logOf(session, aws, latest, deadline);
        const revision = shortName(latest.task.taskDefinitionArn ?? "");
        const headline = quoteReason(
          `${counted(count, "task")} of ${revision} stopped: ${reason}`,
          latest.definitions,
        );
        const advice = adviceFor(reason) ?? adviceForLog(lines) ?? "";
        return { paragraphs: [headline, paragraph, advice], logGroup: advice ? undefined : group };
      }),
    );
    const untold = groups.slice(MOST_REASONS).reduce((sum, { count }) => sum + count, 0);
    const rest = untold > 0 ? `${counted(untold, "more task")} stopped for other reasons.` : "";
    const paragraphs = new Set([...told.flatMap((each) => each.paragraphs), rest]);
    return { paragraphs: [...paragraphs].filter(Boolean), logGroup: told[0]?.logGroup };
  });
}

/** The paragraph on the log of a task that is failing and has not stopped. */
export function quoteRunningTask(
  session: Session,
  aws: Aws,
  task: Task,
  container: string | undefined,
): Promise<string> {
  return withinTime(session.clock, undefined, async (deadline) => {
    const [failure] = await failuresOf(aws, [task], () => container, deadline);
    return failure ? (await logOf(session, aws, failure, deadline)).paragraph : "";
  });
}

async function failuresOf(
  aws: Aws,
  tasks: readonly Task[],
  containerOf: (task: Task) => string | undefined,
  { limits }: Deadline,
): Promise<Failure[]> {
  const revisions = new Map<string | undefined, ContainerDefinition[] | AwsError>();
  const failures: Failure[] = [];
  for (const task of tasks) {
    const read =
      revisions.get(task.taskDefinitionArn) ?? (await definitionsOf(aws, task, limits).catch(asResult));
    revisions.set(task.taskDefinitionArn, read);
    const definitions = read instanceof AwsError ? [] : read;
    const culprit =
      task.containers?.find(({ name }) => name === containerOf(task)) ?? culpritOf(task, definitions);
    const definition = definitions.find(({ name }) => name === culprit?.name);
    failures.push({ task, culprit, definition: read instanceof AwsError ? read : definition, definitions });
  }
  return failures;
}

/** Tasks that failed alike, the commonest first. */
function grouped(failures: readonly Failure[]): { latest: Failure; count: number }[] {
  const stoppedAt = ({ task }: Failure): number => task.stoppedAt?.getTime() ?? 0;
  const groups = new Map<string, { latest: Failure; count: number }>();
  for (const failure of failures.toSorted((a, b) => stoppedAt(b) - stoppedAt(a))) {
    const key = `${failure.task.taskDefinitionArn} ${gistOf(reasonOf(failure))}`;
    const { latest = failure, count = 0 } = groups.get(key) ?? {};
    groups.set(key, { latest, count: count + 1 });
  }
  return [...groups.values()].sort((a, b) => b.count - a.count);
}

function reasonOf({ task, culprit }: Failure): string {
  const { stoppedReason = "no reason given", stopCode, containers = [] } = task;
  const others = containers
    .filter((each) => each !== culprit && hasFailed(each))
    .sort((a, b) => (a.name ?? "").localeCompare(b.name ?? ""));
  const ofContainers = [...(culprit ? [culprit] : []), ...others].flatMap(({ name, exitCode, reason }) => {
    const exit = exitCode === undefined ? "failed" : `exited with code ${exitCode}`;
    const why = reason && !stoppedReason.includes(reason) ? ` (${reason})` : "";
    // How a container takes being replaced varies, and says nothing of why it was.
    const isNews = exitCode !== undefined && stopCode !== "ServiceSchedulerInitiated";
    return isNews || why ? [`container "${name}" ${exit}${why}`] : [];
  });
  const ofTask = `${stoppedReason.replace(/\.$/, "")}${stopCode ? ` (${stopCode})` : ""}`;
  return `${[ofTask, ...ofContainers].join("; ")}.`;
}

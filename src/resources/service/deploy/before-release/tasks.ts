// Reads one-off tasks, and says how they stand.

import type { Container, ListTasksRequest, Task } from "@aws-sdk/client-ecs";
import { allPages, inBatches } from "../../../../aws/pages.ts";
import { TASK_DELAYS } from "../delays.ts";
import type { Run } from "../run.ts";

/** How long AWS says that a new task may be missing from reads. */
export const MISSING_MS = 300_000;
const MOST_DESCRIBED = 100;

export const hasStopped = ({ lastStatus }: Task): boolean =>
  lastStatus === "STOPPED" || lastStatus === "DELETED";

export const createdAt = (task: Task): number => task.createdAt?.getTime() ?? 0;

const containerIn = ({ containers = [] }: Task, container: string): Container | undefined =>
  containers.find(({ name }) => name === container);

/** A container that was told to stop may exit with 0 as well, so it has to be the one that ended the task. */
const isOwnExit = ({ stopCode }: Task): boolean => stopCode === "EssentialContainerExited";

/** Whether a task that reads as stopped may yet turn out to have succeeded. */
export function lacksExitCode(task: Task, container: string): boolean {
  const { exitCode, reason } = containerIn(task, container) ?? {};
  return isOwnExit(task) && exitCode === undefined && !reason;
}

export function hasSucceeded(task: Task, container: string): boolean {
  const { exitCode, reason = "" } = containerIn(task, container) ?? {};
  // A script can exit with 0 after the kernel has killed the program that it ran.
  return hasStopped(task) && isOwnExit(task) && exitCode === 0 && !reason.startsWith("OutOfMemory");
}

/** Those that ECS shows. A new task can be missing for minutes. */
export function describeTasks({ aws, address, limits }: Run, arns: readonly string[]): Promise<Task[]> {
  return inBatches(
    arns,
    MOST_DESCRIBED,
    async (tasks) => (await aws.ecs.describeTasks({ cluster: address.cluster, tasks }, limits)).tasks,
  );
}

export function listTasks(run: Run, filter: ListTasksRequest): Promise<string[]> {
  return allPages(async (nextToken) => {
    const request = { ...filter, cluster: run.address.cluster, nextToken };
    const page = await run.retryDuring(TASK_DELAYS, () => run.aws.ecs.listTasks(request, run.limits));
    return { items: page.taskArns, nextToken: page.nextToken };
  });
}

import { announce, desiredCountOf, isAtStrength, retire, tasksIn } from "./fleet.ts";
import type { Fleet, Service } from "./model.ts";
import { launchTasks, progressTasks, stopTasks } from "./task-lifecycle.ts";

/** AWS's quota. A larger count is accepted and never reached. */
const maxTasksPerService = 5000;

const deadlocked =
  "was unable to stop or start tasks during a deployment because of the service deployment configuration. " +
  "Update the minimumHealthyPercent or maximumPercent value and try again.";

/** One look of the service scheduler: it moves each fleet's tasks a step towards what is wanted. */
export function schedule(service: Service): void {
  for (const fleet of service.fleets) progressTasks(service, fleet);
  for (const fleet of service.fleets) {
    if (fleet.status === "DRAINING" || fleet.scalePercent !== undefined) scale(service, fleet);
    else if (fleet.status === "PRIMARY") deploy(service, fleet);
  }

  const remaining = service.fleets.filter(({ status, tasks }) => status !== "DRAINING" || tasks.length > 0);
  if (remaining.length < service.fleets.length) service.timeline.changed();
  service.fleets = remaining;

  const [only, another] = remaining;
  const isSteady =
    only !== undefined &&
    another === undefined &&
    (only.rolloutState ?? "COMPLETED") === "COMPLETED" &&
    isAtStrength(service, only);
  if (isSteady && !service.isSteady) announce(service, "has reached a steady state.");
  service.isSteady = isSteady;
}

/** Starts at most `room` tasks, and returns how many more the fleet lacks. */
function scale(service: Service, fleet: Fleet, room = Number.POSITIVE_INFINITY): number {
  const desired = Math.min(desiredCountOf(service, fleet), maxTasksPerService);
  const alive = tasksIn([fleet], "PENDING", "RUNNING");
  stopTasks(service, alive.slice(desired));
  const lacking = desired - alive.length;
  if (fleet.rolloutState !== "FAILED") launchTasks(service, fleet, Math.min(lacking, room));
  return lacking - room;
}

function deploy(service: Service, primary: Fleet): void {
  const older = service.fleets.filter(({ status }) => status === "ACTIVE");
  if (primary.pace === "hold") return;
  if (primary.pace === "beside" || older.length === 0) scale(service, primary);
  else replaceGradually(service, primary, older);
}

/** Old tasks go once new ones run, or earlier, down to the healthy minimum, to make room for those. */
function replaceGradually(service: Service, primary: Fleet, older: Fleet[]): void {
  const { desiredCount, deploymentConfiguration } = service.settings;
  const ceiling = Math.floor((desiredCount * deploymentConfiguration.maximumPercent) / 100);
  const floor = Math.ceil((desiredCount * deploymentConfiguration.minimumHealthyPercent) / 100);

  stopTasks(service, tasksIn(older, "PENDING"));
  const room = Math.max(ceiling - tasksIn(service.fleets, "PENDING", "RUNNING", "DEACTIVATING").length, 0);
  const lacking = scale(service, primary, room);
  const isCramped =
    lacking > 0 &&
    room === 0 &&
    primary.rolloutState !== "FAILED" &&
    tasksIn(service.fleets, "PENDING", "DEACTIVATING").length === 0;

  const running = tasksIn([primary], "RUNNING").length;
  const kept = Math.max((isCramped ? floor : desiredCount) - running, 0);
  const surplus = tasksIn(older, "RUNNING").slice(kept);
  stopTasks(service, surplus);
  if (isCramped && surplus.length === 0 && !service.events[0]?.message?.endsWith(deadlocked)) {
    announce(service, deadlocked);
  }
  if (running >= desiredCount) for (const fleet of older) retire(service, fleet);
}

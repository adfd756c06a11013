import type { Service } from "@aws-sdk/client-ecs";
import { isRefusal } from "../../../aws/writes.ts";
import { counted } from "../../../framework/text.ts";
import { DELETE_DELAYS } from "./delays.ts";
import { serviceIn } from "./locate.ts";
import { rememberDeleted } from "./predecessor.ts";
import { isSameService, type Run } from "./run.ts";

const ALREADY_GOING = /^(ServiceNotFound|ServiceNotActive|ClusterNotFound)Exception/;

export interface DeleteJob {
  readonly force: boolean;
  readonly isDaemon: boolean;
}

export async function deleteService(run: Run, { force, isDaemon }: DeleteJob): Promise<void> {
  // This read only makes sure of the account. It may be stale, so the writes go out whatever it says.
  const before = await run.describeActive();
  run.service = before;
  try {
    await run.retryDuring(DELETE_DELAYS, async () => {
      if (!force && !isDaemon) await scaleToZero(run);
      await sendDelete(run, force);
    });
  } catch (thrown) {
    if (!isRefusal(thrown, ALREADY_GOING)) throw thrown;
  }
  for await (const _ of run.polls()) {
    const service = await run.describe();
    // A new service that someone has made under the same name is not ours to wait for.
    const isAnother = run.service?.createdAt && !isSameService(service, run.service);
    if (!service || service.status === "INACTIVE" || isAnother) {
      const last = isAnother ? run.service : (service ?? run.service);
      if (last) rememberDeleted(run.aws, before ?? last, last);
      return;
    }
    run.progress.status(`draining, ${counted(service.runningCount ?? 0, "task")} still running`);
  }
}

function scaleToZero(run: Run): Promise<Service> {
  const action = "ecs:UpdateService";
  const request = { cluster: run.address.cluster, service: run.address.name, desiredCount: 0 };
  return run.write({
    action,
    send: async (limits) => serviceIn(await run.aws.ecs.updateService(request, limits), action),
    async find() {
      const service = await run.describe();
      return service?.desiredCount === 0 && service;
    },
    record: (service) => run.recordWrite(service, ({ desiredCount }) => desiredCount === 0),
    resend: true,
  });
}

function sendDelete(run: Run, force: boolean): Promise<unknown> {
  const request = { cluster: run.address.cluster, service: run.address.name, ...(force && { force }) };
  return run.write<unknown>({
    action: "ecs:DeleteService",
    send: (limits) => run.aws.ecs.deleteService(request, limits),
    find: async () => !(await run.describeActive()),
    record() {
      run.isDeleted = true;
    },
  });
}

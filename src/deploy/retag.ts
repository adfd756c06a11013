import type { Service } from "@aws-sdk/client-ecs";
import { mapIn, pairsOf } from "../service/json.ts";
import type { TagStep } from "../service/steps.ts";
import type { Run } from "./run.ts";

/** Removes first, so that a service with 50 tags can swap one. */
export async function retag(run: Run, { set, remove }: TagStep): Promise<void> {
  const resourceArn = run.current.serviceArn;
  if (remove.length > 0) {
    run.throwIfHalted();
    await run.aws.ecs.untagResource({ resourceArn, tagKeys: [...remove] }, run.graceLimits);
    recordTags(run, remove, {});
  }
  const tags = pairsOf(set);
  if (tags.length > 0) {
    run.throwIfHalted();
    await run.aws.ecs.tagResource({ resourceArn, tags }, run.graceLimits);
    recordTags(run, remove, set);
  }
  await run.read();
}

function recordTags(run: Run, removed: readonly string[], set: TagStep["set"]): void {
  const kept = (run.current.tags ?? []).filter(
    ({ key = "" }) => !removed.includes(key) && !Object.hasOwn(set, key),
  );
  run.service = {
    ...run.current,
    tags: [...kept, ...pairsOf(set)],
  };
  run.record(undefined, (service: Service) => {
    const live = mapIn(service.tags);
    return (
      removed.every((key) => !Object.hasOwn(live, key)) &&
      Object.entries(set).every(([key, value]) => live[key] === value)
    );
  });
}

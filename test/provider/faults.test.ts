import assert from "node:assert/strict";
import { test } from "node:test";
import { runTrial, trials } from "../support/faults.ts";

test("after a fault at any call of 200 generated changes, state is true and the next apply finishes the job", async () => {
  let failedApplies = 0;
  for (const trial of trials(200, 1)) {
    const { applyFailed } = await runTrial(trial).catch((cause) => {
      throw new Error(`${JSON.stringify(trial)}\n${cause.message}`, { cause });
    });
    if (applyFailed) failedApplies++;
  }
  // Both sides are exercised: faults that are ridden out, and faults that end an apply.
  assert.ok(failedApplies > 20 && failedApplies < 180, `${failedApplies} applies failed.`);
});

// ECS answers `rollback: false` for a guard that is off, so while it is off `rollback` means nothing.
import assert from "node:assert/strict";
import { unknownAt } from "../../../support/configs.ts";
import { story, web } from "../../../support/world.ts";

for (const [name, member, written, sent] of [
  ["deployment_circuit_breaker", "deploymentCircuitBreaker", {}, {}],
  ["alarms", "alarms", { alarm_names: ["5xx"] }, { alarmNames: ["5xx"] }],
] as const) {
  const guarded = (enable, rollback = true) => ({ ...web, [name]: [{ ...written, enable, rollback }] });
  const answerOff = (ecs) =>
    ecs.update({ deploymentConfiguration: { [member]: { ...sent, enable: false, rollback: false } } });

  story(`${name} is switched off with rollback = true, and on again`, async ({ core, ecs }) => {
    await core.apply(guarded(true));
    await core.apply(guarded(false));
    answerOff(ecs);
    assert.equal((await core.plan(guarded(false))).action, "none");
    await core.apply(guarded(true));
    const { enable, rollback } = ecs.service().deploymentConfiguration[member];
    assert.deepEqual([enable, rollback], [true, true]);
  });

  story(`${name} that is off is no diff from a state with rollback = false`, async ({ core }) => {
    await core.apply(guarded(false, false));
    assert.equal((await core.plan(guarded(false))).action, "none");
    for (const enable of [false, true]) await core.apply(guarded(enable), unknownAt(name, 0, "enable"));
  });

  story(`${name} that someone switches off, or stops from rolling back, is drift`, async ({ core, ecs }) => {
    await core.apply(guarded(true));
    for (const enable of [true, false]) {
      ecs.update({ deploymentConfiguration: { [member]: { ...sent, enable, rollback: false } } });
      assert.equal((await core.plan(guarded(true))).action, "update");
    }
  });
}

// What long runs of the fault test have found. A trial's number means another case whenever the provider's calls
// change, so each is told as a story, which also asserts that it came to its case.
import assert from "node:assert/strict";
import { blueGreen, story, waited, web } from "../support/world.ts";

story("a first start that is superseded between two reads is not tainted", async ({ core, ecs, sim }) => {
  // The wait for a blue/green deployment reads the service, and then the deployment's record.
  const staged = { ...waited, deployment_configuration: [{ strategy: "BLUE_GREEN" }] };
  const onHit = () => ecs.update({ taskDefinition: "web:2" });
  sim.inject({ kind: "observe", operation: "ListServiceDeployments", skip: 1, onHit });

  const { errors, warnings } = await core.attempt(staged);
  assert.deepEqual([errors, core.tainted, ecs.revision()], [[], false, "web:2"]);
  assert.match(warnings.join("\n"), /superseded/);
});

story("a slow read and two stale ones do not drop a service", async ({ core, sim, pass }) => {
  // A stale read shows what was before the latest write, which here is no service.
  await core.apply(web);
  const earlier = sim.log.length;
  sim.inject({ kind: "stale", onHit: () => pass(10_000) });
  sim.inject({ kind: "stale" });

  const { action } = await core.plan(web);
  const faults = sim.log.slice(earlier, earlier + 3).map(({ fault }) => fault);
  assert.deepEqual([action, faults], ["none", ["stale", "stale", undefined]]);
});

story(
  "a forced release is not made up for once the configuration no longer forces one",
  async ({ core, ecs, sim, pass }) => {
    await core.apply({ ...blueGreen, force_new_deployment: true });
    ecs.addDeploymentGroup();
    // A change for new tasks only, which under the old configuration would have been owed a release.
    const unforced = { ...blueGreen, task_definition: "web:2", enable_execute_command: true };
    sim.inject({ kind: "observe", operation: "CreateDeployment", beforeReply: () => core.kill() });
    await core.fails(unforced);
    pass();
    assert.deepEqual([core.state.force_new_deployment, ecs.service().enableExecuteCommand], [true, true]);

    await core.apply(unforced);
    assert.equal(ecs.releases().length, 1);
  },
);

story(
  "a release that is retried before its rollback has landed restates the configuration",
  async ({ core, ecs, sim }) => {
    await core.apply(blueGreen);
    ecs.addDeploymentGroup("web", { terminationMinutes: 5 });
    const moved = { ...blueGreen, sigint_rollback: true, network_configuration: [{ subnets: ["subnet-d"] }] };
    const hasMoved = () => ecs.service().networkConfiguration.awsvpcConfiguration.subnets[0] === "subnet-d";
    sim.inject({
      kind: "observe",
      operation: "GetDeployment",
      when: hasMoved,
      onHit: () => core.interrupt(),
    });
    assert.match(await core.fails(moved), /is rolling back/);

    await core.apply(moved, {
      meanwhile: () => assert.ok(hasMoved(), "The rollback landed before the plan."),
    });
    assert.ok(hasMoved());
  },
);

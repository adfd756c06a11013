import assert from "node:assert/strict";
import { Ecs } from "../support/ecs.ts";
import { service, services } from "../support/hcl.ts";
import { Pipeline, shop } from "../support/pipeline.ts";
import { scenario } from "../support/scenario.ts";
import { onEc2, web } from "../support/world.ts";

const step = (word: string) => ({ command: [word], container: "app" });

scenario("five services share each step, which runs in full at every attempt", async ({ tf, sim }) => {
  tf.configureProvider('default_tags {\n tags = { team = "shop" }\n}');
  const lacksTags = ({ input }) => !JSON.stringify(input.tags ?? []).includes('"team"');
  sim.inject({ kind: "deny", operation: "RunTask", times: Infinity, when: lacksTags });
  const ecs = new Ecs(sim);
  const tunnel = { name: "tunnel", image: "tunnel", command: ["tunnel"] };
  const task_definition = new Pipeline(ecs).register(shop({}, tunnel));
  const config = { ...web, task_definition, before_release: [step("migrate"), step("seed")] };
  const five = services(Object.fromEntries([..."abcde"].map((name) => [name, config])));

  // The essential sidecar dies at once. Told to stop, seed would have exited with 0.
  sim.setCommand("tunnel", { durationMs: 0, exitCode: 1 });
  sim.setCommand("seed", { exitCode: 3 });
  const errors = await tf.applyFails(five);
  assert.equal(errors.match(/before_release 2 of 2 of service "\w" failed/g).length, 5);
  await tf.destroy();

  sim.setCommand("seed", {});
  const lift = sim.inject({ kind: "deny", operation: "CreateService", times: Infinity });
  await tf.applyFails();
  lift();
  await tf.apply();
  assert.deepEqual(
    sim.standaloneTasks().map(({ command, exitCode }) => `${command} ${exitCode}`),
    ["migrate 0", "seed 3", "migrate 0", "seed 0", "migrate 0", "seed 0"],
  );
  assert.equal(sim.log.filter(({ operation }) => operation === "RegisterTaskDefinition").length, 1);
});

scenario("on EC2 it waits for the first instance, and runs beside a fixed host port", async ({ tf, sim }) => {
  const pipeline = new Pipeline(new Ecs(sim));
  const release = (image: string) => {
    const app = { name: "app", image, memory: 128, portMappings: [{ containerPort: 80, hostPort: 80 }] };
    const task_definition = pipeline.register({ family: "edge", containerDefinitions: [app] });
    const config = { ...onEc2, task_definition, desired_count: 1, before_release: [step("migrate")] };
    return tf.apply(service({ ...config, wait_for_steady_state: false }));
  };
  sim.setInstances("main", 0);
  sim.inject({ kind: "observe", operation: "RunTask", skip: 1, onHit: () => sim.setInstances("main", 1) });
  await release("edge:v1");
  assert.match(tf.log(), /waiting for capacity to run before_release: No Container Instances/);
  await release("edge:v2");
  assert.deepEqual(
    sim.standaloneTasks().map(({ exitCode }) => exitCode),
    [0, 0],
  );
});

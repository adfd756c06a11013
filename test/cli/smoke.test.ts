import assert from "node:assert/strict";
import { scenario } from "../support/scenario.ts";
import { plainService } from "../support/service.ts";

const web = (count: number) => plainService("web", `provider = ecs\n desired_count = ${count}`);

scenario("the installed provider creates, scales, imports and destroys a service", async ({ tf, sim }) => {
  const live = () => sim.call("DescribeServices", { cluster: "main", services: ["web"] }).services?.[0];

  assert.deepEqual((await tf.apply(web(1))).actions, { "aws_ecs_service.web": "create" });
  assert.deepEqual((await tf.apply(web(2))).actions, { "aws_ecs_service.web": "update" });
  assert.equal(live()?.desiredCount, 2);

  assert.equal((await tf.run("state", "rm", "aws_ecs_service.web")).code, 0);
  assert.equal((await tf.run("import", "aws_ecs_service.web", "main/web")).code, 0);
  assert.equal((await tf.state()).desired_count, 2);

  await tf.destroy();
  assert.notEqual(live()?.status, "ACTIVE");
});

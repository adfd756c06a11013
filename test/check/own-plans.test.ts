import assert from "node:assert/strict";
import { type Body, CODE_DEPLOY, FARGATE, service, strategy, text } from "../compat/parity/hcl.ts";
import { scenario } from "../support/scenario.ts";
import { check, said } from "./support.ts";

const CHANGES: Readonly<Record<string, readonly [from: Body, to: Body, says: string[]]>> = {
  blue_green: [CODE_DEPLOY, { task_definition: text("web:2") }, ["restart task_definition"]],
  forced: [{ ...FARGATE, force_new_deployment: true }, { desired_count: 3 }, []],
  renamed: [FARGATE, { name: text("other") }, ["real_replacement name"]],
  spot: [FARGATE, strategy("FARGATE_SPOT"), ["restart capacity_provider_strategy"]],
  squeezed: [FARGATE, { deployment_maximum_percent: 100, deployment_minimum_healthy_percent: 50 }, []],
  switched_on: [FARGATE, { force_new_deployment: true }, ["restart force_new_deployment"]],
};

scenario("services that are on ecsteady are judged by what ecsteady will do", async ({ tf }) => {
  const changes = Object.entries(CHANGES);
  const services = (isChanged: boolean): string =>
    changes
      .map(([label, [from, to]]) => service(label, { provider: "ecs", ...from, ...(isChanged && to) }))
      .join("");
  await tf.apply(services(false), { converges: false });

  const report = check(JSON.stringify((await tf.plan(services(true))).json));
  assert.deepEqual(
    report.services.map((each) => [each.provider, ...said(each)]),
    changes.map(([, [, , says]]) => ["ecsteady", ...says]),
  );
  assert.match(report.services[0]?.findings[0]?.message ?? "", /a CodeDeploy deployment/);
});

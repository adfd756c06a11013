// moto is a stand-in for ECS that nobody here wrote. Its replies lack much that AWS's have.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  CreateClusterCommand,
  DescribeServicesCommand,
  ECSClient,
  RegisterTaskDefinitionCommand,
  type Service,
} from "@aws-sdk/client-ecs";
import { REGION } from "../../scripts/lib/workspace.ts";
import { Terraform } from "../support/terraform.ts";
import { type Body, balancer, EC2, FARGATE, service, text, texts } from "./parity/hcl.ts";
import { TIMEOUT } from "./parity/stage.ts";
import { startMoto } from "./tools.ts";

/** moto checks a service's network against its own EC2. */
async function defaultNetwork(url: string): Promise<Body> {
  async function firstId(Action: string, kind: string): Promise<string> {
    const reply = await fetch(url, {
      method: "POST",
      headers: { authorization: `AWS4-HMAC-SHA256 Credential=moto/20260101/${REGION}/ec2/aws4_request` },
      body: new URLSearchParams({ Action, Version: "2016-11-15" }),
    });
    return texts(new RegExp(`>(${kind}-\\w+)<`).exec(await reply.text())?.[1] ?? "");
  }
  return {
    subnets: await firstId("DescribeSubnets", "subnet"),
    security_groups: await firstId("DescribeSecurityGroups", "sg"),
  };
}

test("services are created, updated, imported and destroyed against moto", TIMEOUT, async (t) => {
  const moto = await startMoto();
  t.after(() => moto.close());
  const ecs = new ECSClient({
    endpoint: moto.url,
    region: REGION,
    credentials: { accessKeyId: "moto", secretAccessKey: "moto" },
  });
  t.after(() => ecs.destroy());
  const live = async (name: string): Promise<Service | undefined> =>
    (await ecs.send(new DescribeServicesCommand({ cluster: "main", services: [name], include: ["TAGS"] })))
      .services?.[0];

  await ecs.send(new CreateClusterCommand({ clusterName: "main" }));
  for (const [family, networkMode] of [
    ["web", "awsvpc"],
    ["web", "awsvpc"],
    ["bridge", "bridge"],
  ] as const) {
    const containerDefinitions = [
      { name: "app", image: family, memory: 512, portMappings: [{ containerPort: 80 }] },
    ];
    await ecs.send(new RegisterTaskDefinitionCommand({ family, networkMode, containerDefinitions }));
  }
  const tf = await Terraform.create({ endpoint: moto.url });
  t.after(() => tf.close());

  const fargate = { ...FARGATE, network_configuration: await defaultNetwork(moto.url) };
  const services = (web: Body, worker: Body): string =>
    service("web", { provider: "ecs", ...fargate, load_balancer: balancer("blue"), ...web }) +
    service("worker", { provider: "ecs", ...EC2, ...worker });

  await tf.apply(services({ tags: '{ Team = "a" }' }, {}));
  assert.equal((await live("web"))?.launchType, "FARGATE");

  const updated = services(
    { task_definition: text("web:2"), tags: '{ Stage = "prod" }' },
    { desired_count: 3 },
  );
  assert.deepEqual(Object.values((await tf.apply(updated)).actions), ["update", "update"]);
  const web = await live("web");
  assert.match(web?.taskDefinition ?? "", /web:2$/);
  assert.deepEqual(web?.tags, [{ key: "Stage", value: "prod" }]);
  assert.equal((await live("worker"))?.desiredCount, 3);

  await tf.run("state", "rm", "aws_ecs_service.web", "aws_ecs_service.worker");
  for (const [label, id] of Object.entries({ web: web?.serviceArn ?? "", worker: "main/worker" })) {
    const { code, output } = await tf.run("import", `aws_ecs_service.${label}`, id);
    assert.equal(code, 0, output);
  }
  assert.match((await tf.plan()).output, /No changes\./);

  await tf.destroy();
  for (const name of ["web", "worker"]) assert.notEqual((await live(name))?.status, "ACTIVE");
  tf.assertNothingWronglyTolerated();
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { PROGRAM, temporaryFolder } from "../../scripts/lib/paths.ts";
import { type Result, run, start } from "../../scripts/lib/process.ts";
import { TIMEOUT } from "./parity/stage.ts";
import { awsCli } from "./tools.ts";

test("the AWS CLI works against `ecsteady sim`, with the variables that it prints", TIMEOUT, async (t) => {
  const sim = start(process.execPath, [PROGRAM, "sim", "--port", "0", "--step", "10", "--minute", "10"]);
  t.after(() => sim.interrupt());
  const greeting = await sim.waitFor(/AWS_SECRET_ACCESS_KEY=\S+\n/);
  const printed = Object.fromEntries(
    [...greeting.matchAll(/(AWS_\w+)=(\S+)/g)].map(([, name, value]) => [name, value]),
  );
  assert.match(printed.AWS_ENDPOINT_URL, /^http:\/\/127\.0\.0\.1:\d+$/);

  const program = await awsCli();
  const env = {
    ...printed,
    HOME: temporaryFolder("home"),
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_DEFAULT_OUTPUT: "text",
    AWS_PAGER: "",
  };
  const attempt = (command: string): Promise<Result> => run(program, command.trim().split(/\s+/), { env });
  async function aws(command: string): Promise<string> {
    const { code, stdout, output } = await attempt(command);
    assert.equal(code, 0, output);
    return stdout.trim();
  }
  const web = "--cluster main --service web";
  const describe = (query: string) =>
    aws(`ecs describe-services --cluster main --services web --query services[0].${query}`);

  assert.equal(await aws("sts get-caller-identity --query Account"), "123456789012");
  await aws(`ecs create-service --cluster main --service-name web --task-definition web:1 --desired-count 2
    --launch-type FARGATE --network-configuration awsvpcConfiguration={subnets=[subnet-a]}`);
  await aws(`ecs update-service ${web} --task-definition web:2`);
  await aws("ecs wait services-stable --cluster main --services web");
  assert.match(await describe("[runningCount,taskDefinition,createdAt]"), /^2\t.*\/web:2\t\d/);
  assert.equal(await aws("ecs list-tasks --cluster main --service-name web --query length(taskArns)"), "2");

  await aws("deploy create-application --application-name shop --compute-platform ECS");
  assert.equal(await aws("deploy list-applications --query applications"), "shop");

  const refused = await attempt(`ecs delete-service ${web}`);
  assert.match(refused.stderr, /\(InvalidParameterException\).*cannot be stopped while it is scaled above 0/);
  await aws(`ecs delete-service ${web} --force`);
  assert.equal(await describe("status"), "INACTIVE");
});

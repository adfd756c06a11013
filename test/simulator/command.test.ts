import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { ECS } from "@aws-sdk/client-ecs";
import { runSim } from "../../src/cli/sim.ts";
import { demoWorld, ecsArn, present } from "./support.ts";

async function failureOf(t: TestContext, ...args: string[]): Promise<string> {
  const error = t.mock.method(console, "error", () => {});
  assert.equal(await runSim(args), 1);
  return String(error.mock.calls[0]?.arguments[0]);
}

test("ecsteady sim serves the demo world and logs requests until it is interrupted", async (t) => {
  const lines: string[] = [];
  const greeted = new Promise<string>((resolve) => {
    t.mock.method(console, "log", (line: string) => {
      lines.push(line);
      resolve(line);
    });
  });
  const exitCode = runSim(["--port", "0"]);
  try {
    const endpoint = present(/http:\/\/127\.0\.0\.1:\d+/.exec(await greeted)?.[0]);
    const ecs = new ECS({
      endpoint,
      region: "us-east-1",
      credentials: { accessKeyId: "a", secretAccessKey: "b" },
    });
    assert.deepEqual((await ecs.listClusters()).clusterArns, [ecsArn("cluster/main")]);
    await assert.rejects(ecs.deleteService({ cluster: "main", service: "\u001b[2Jweb" }));
  } finally {
    process.emit("SIGINT");
  }
  assert.equal(await exitCode, 0);
  assert.match(lines[2] ?? "", / 400 ecs:DeleteService {2}\[2Jweb ServiceNotFoundException: /);
});

test("ecsteady sim explains a bad flag", async (t) => {
  assert.match(
    await failureOf(t, "--port", "http"),
    /--port takes a whole number from 0 to 65535, not "http"/,
  );
  assert.match(await failureOf(t, "--fast"), /Unknown option '--fast'/);
});

test("ecsteady sim explains a busy port", async (t) => {
  const { port } = new URL((await demoWorld(t)).sim.url);
  assert.match(await failureOf(t, "--port", port), new RegExp(`Port ${port} is in use`));
});

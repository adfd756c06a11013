// Holds `ecsteady check` to what then happens when hashicorp/aws applies the plan.
// With ECSTEADY_RECORD=1, it also writes the plans to test/fixtures/plans.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../../scripts/lib/paths.ts";
import type { Kind } from "../../src/check/finding.ts";
import type { Report } from "../../src/check/report.ts";
import { CHANGES, configurationAfter, configurationBefore } from "../check/changes.ts";
import { ecsteady } from "../support/cli.ts";
import {
  apply,
  demoSimulator,
  liveService,
  startAwsProvider,
  TIMEOUT,
  workspaceWithAws,
} from "./parity/stage.ts";
import { pinnedCli } from "./tools.ts";

for (const [version, changes] of Object.entries(CHANGES)) {
  test(`check foretells what hashicorp/aws ${version} does`, TIMEOUT, async (t) => {
    const sim = await demoSimulator(t);
    sim.call("CreateCluster", { clusterName: "other" });
    const aws = await startAwsProvider(version);
    t.after(() => aws.close());
    const tf = await workspaceWithAws(t, {
      endpoint: sim.url,
      env: aws.env,
      cli: await pinnedCli("terraform"),
    });

    await apply(tf, configurationBefore(changes));
    await tf.run("taint", "aws_ecs_service.tainted");
    const { json } = await tf.plan(configurationAfter(changes), "-replace=aws_ecs_service.requested");
    if (process.env.ECSTEADY_RECORD) {
      const plan = { ...json, timestamp: undefined, prior_state: undefined };
      const recorded = JSON.stringify(plan).replaceAll(sim.url, "http://127.0.0.1:4599");
      writeFileSync(join(ROOT, "test/fixtures/plans", `aws-${version}.json`), `${recorded}\n`);
    }
    const checked = await ecsteady(["check", "-", "--format", "json"], { input: JSON.stringify(json) });

    const rolloutOf = (name: string) => {
      const { deployments = [], taskSets = [] } = liveService(sim, name) ?? {};
      return [...deployments, ...taskSets].find(({ status }) => status === "PRIMARY")?.id;
    };
    const rollouts = new Map(Object.keys(changes).map((name) => [name, rolloutOf(name)]));
    const { stderr } = await tf.run("apply", "saved.tfplan");

    assert.equal(checked.code, 2, checked.output);
    const { services }: Report = JSON.parse(checked.stdout);
    assert.equal(services.length, Object.keys(changes).length);
    const wrong = services.flatMap(({ address, action, findings }) => {
      const name = address.replace("aws_ecs_service.", "");
      const says = (kind: Kind) => findings.some((finding) => finding.kind === kind);
      const refused = stderr.includes(`with ${address},`);
      if (refused !== says("refusal")) return [`${name}: refused is ${refused}`];
      const restarted = rolloutOf(name) !== rollouts.get(name);
      const isMissed = action === "update" && !refused && restarted !== says("restart");
      return isMissed ? [`${name}: restarted is ${restarted}`] : [];
    });
    assert.deepEqual(wrong, [], `${stderr}\n${wrong.join("\n")}`);
  });
}

// The README's `moved` blocks, from stand-ins that have the other modules' addresses and switches.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { MODULE_README } from "../../scripts/docs-module.ts";
import { seedDemo } from "../../src/simulator/index.ts";
import { apply, assertEmptyPlan, startCloud } from "./module/cloud.ts";

interface Origin {
  /** The name of the old service's block, and here of the service too. */
  readonly block: string;
  readonly moves: string;
  readonly scales: boolean;
}

const README = readFileSync(MODULE_README, "utf8");

/** Each address that a section of the README names, with that section's `moved` blocks. */
function originsIn(heading: string): Origin[] {
  const section = README.split(/^### /m).find((text) => text.startsWith(`From ${heading}`)) ?? "";
  const [, moves = ""] = /```hcl\n(.*?)```/s.exec(section) ?? [];
  const blocks = [...section.matchAll(/(?:module\.old\.|`)aws_ecs_service\.(\w+)\[0\]/g)];
  return blocks.map(([, block = ""]) => ({
    block,
    moves: moves
      .replace(/(?<=module\.old\.aws_ecs_service\.)\w+/, block)
      .replace(/module\.(old|web)/g, `module.$1_${block}`),
    scales: moves.includes("aws_appautoscaling_target"),
  }));
}

const ORIGINS = [...originsIn("terraform-aws-modules"), ...originsIn("cloudposse")];

// One of them moves without a rollout.
const UNDISTURBED = "default";

function standIn({ block, scales }: Origin): string {
  const autoscaling = `
    resource "aws_appautoscaling_target" "this" {
      count              = var.with_service ? 1 : 0
      service_namespace  = "ecs"
      scalable_dimension = "ecs:service:DesiredCount"
      resource_id        = "service/main/\${aws_ecs_service.${block}[0].name}"
      min_capacity       = 1
      max_capacity       = 10
    }

    resource "aws_appautoscaling_policy" "this" {
      for_each           = toset(var.with_service ? ["cpu"] : [])
      name               = each.key
      policy_type        = "TargetTrackingScaling"
      service_namespace  = "ecs"
      scalable_dimension = "ecs:service:DesiredCount"
      resource_id        = aws_appautoscaling_target.this[0].resource_id
      target_tracking_scaling_policy_configuration {
        target_value = 75
        predefined_metric_specification { predefined_metric_type = "ECSServiceAverageCPUUtilization" }
      }
    }`;
  return `
    variable "with_service" {}
    variable "subnet_ids" {}

    resource "aws_ecs_service" "${block}" {
      count           = var.with_service ? 1 : 0
      name            = "${block}"
      cluster         = "arn:aws:ecs:us-east-1:123456789012:cluster/main"
      task_definition = "web:1"
      launch_type     = "FARGATE"
      desired_count   = 2
      network_configuration {
        subnets         = var.subnet_ids
        security_groups = ["sg-0123456789abcdef0"]
      }
    }
    ${scales ? autoscaling : ""}\n`;
}

function oldCall({ block }: Origin, withService: boolean): string {
  return `module "old_${block}" {
    source       = "./old/${block}"
    with_service = ${withService}
    subnet_ids   = var.subnet_ids
  }\n`;
}

function newCall({ block, scales, moves }: Origin): string {
  const tasks =
    block === UNDISTURBED
      ? `existing_task_definition = { arn = "web:1" }
         create_security_group    = false
         security_group_ids       = ["sg-0123456789abcdef0"]`
      : `image = "nginx"`;
  return `module "web_${block}" {
    source              = "./modules/service"
    name                = "${block}"
    cluster             = "main"
    subnet_ids          = var.subnet_ids
    desired_count       = 2
    prevent_replacement = true
    autoscaling         = ${scales ? "{ max_capacity = 10 }" : "null"}
    ${tasks}
  }
  ${moves}`;
}

test("the README names every service block of both modules", () => {
  assert.deepEqual(
    ORIGINS.map(({ block }) => block),
    [
      "this",
      "ignore_task_definition",
      "default",
      "ignore_changes_task_definition",
      "ignore_changes_desired_count",
      "ignore_changes_task_definition_and_desired_count",
    ],
  );
});

// Terraform from 1.8 asks the new provider to move the state. Before that it only renames the address.
for (const cli of ["opentofu", "terraform", "oldest terraform"] as const) {
  test(`services move in with no replacement on ${cli}`, { timeout: 15 * 60_000 }, async (t) => {
    const { tf, sim } = await startCloud(t, cli);
    seedDemo(sim);
    for (const origin of ORIGINS) tf.write(`old/${origin.block}/main.tf`, standIn(origin));
    tf.write("main.tf", ORIGINS.map((origin) => oldCall(origin, true)).join(""));
    await apply(tf);
    const deployment = (name: string): string | undefined =>
      sim.call("DescribeServices", { cluster: "main", services: [name] }).services?.[0]?.deployments?.[0]?.id;
    const before = ORIGINS.map(({ block }) => deployment(block));

    tf.write("main.tf", ORIGINS.map((origin) => oldCall(origin, false) + newCall(origin)).join(""));
    const actions = await apply(tf);

    for (const [address, action] of Object.entries(actions)) {
      assert.equal(action, /aws_ecs_service|aws_appautoscaling/.test(address) ? "update" : "create", address);
    }
    assert.equal(sim.log.filter(({ operation }) => operation === "CreateService").length, ORIGINS.length);
    for (const [index, { block }] of ORIGINS.entries()) {
      const { deployment_status } = await tf.state(`module.web_${block}.aws_ecs_service.this[0]`);
      assert.equal(deployment_status, "COMPLETED");
      assert.equal(deployment(block) === before[index], block === UNDISTURBED, block);
    }

    tf.write("main.tf", ORIGINS.map(newCall).join(""));
    await assertEmptyPlan(tf);
    tf.assertNothingWronglyTolerated();
  });
}

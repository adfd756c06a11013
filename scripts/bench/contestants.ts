// What is raced: the same services, written for each provider.
import { SOURCE } from "../../src/install/identity.ts";
import { REGION } from "../lib/workspace.ts";
import { type Block, blocksOf, serviceName } from "./fleet.ts";

export const CONTESTANTS = ["aws", "ecsteady", "mixed", "floor"] as const;
export type Contestant = (typeof CONTESTANTS)[number];

export const LABELS: Readonly<Record<Contestant, string>> = {
  aws: "hashicorp/aws",
  ecsteady: "ecsteady",
  mixed: "both providers",
  floor: "terraform_data",
};

export const needsAws = (contestant: Contestant): boolean => contestant === "aws" || contestant === "mixed";

const VARIABLES = `
variable "endpoint" { type = string }
variable "desired_count" { type = number }
`;

const ECSTEADY = `
terraform {
  required_providers {
    ecs = { source = "${SOURCE}" }
  }
}
${providerBlock("ecs")}`;

const AWS = providerBlock(
  "aws",
  `skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_region_validation      = true
  skip_requesting_account_id  = true`,
);

const TASK_DEFINITION = `
resource "aws_ecs_task_definition" "app" {
  family                   = "app"
  network_mode             = "awsvpc"
  requires_compatibilities = ["FARGATE"]
  cpu                      = 256
  memory                   = 512
  container_definitions    = jsonencode([{ name = "app", image = "app:1" }])
}
`;

/** A whole root module. Its variables are the simulator's address and the number of tasks in each service. */
export function configuration(contestant: Contestant, size: number): string {
  const fleet = (resource: (block: Block) => string): string => blocksOf(size).map(resource).join("");
  switch (contestant) {
    case "aws":
      return VARIABLES + AWS + fleet(services("aws", '"web:1"'));
    case "ecsteady":
      return VARIABLES + ECSTEADY + fleet(services("ecs", '"web:1"'));
    case "mixed":
      return (
        VARIABLES +
        AWS +
        ECSTEADY +
        TASK_DEFINITION +
        fleet(services("ecs", "aws_ecs_task_definition.app.arn"))
      );
    case "floor":
      return VARIABLES + fleet(standIns);
  }
}

function providerBlock(name: string, settings = ""): string {
  return `
provider "${name}" {
  region = "${REGION}"
  ${settings}
  endpoints {
    ecs        = var.endpoint
    sts        = var.endpoint
    codedeploy = var.endpoint
  }
}
`;
}

function services(provider: string, taskDefinition: string): (block: Block) => string {
  return (block) => `
resource "aws_ecs_service" "${block.label}" {
  provider = ${provider}
  count    = ${block.count}

  name            = ${nameIn(block)}
  cluster         = "main"
  task_definition = ${taskDefinition}
  desired_count   = var.desired_count
  launch_type     = "FARGATE"
  tags            = { Team = "web" }

  network_configuration {
    subnets         = ["subnet-0a1b2c3d", "subnet-4e5f6a7b"]
    security_groups = ["sg-0a1b2c3d"]
  }

  deployment_circuit_breaker {
    enable   = true
    rollback = true
  }
}
`;
}

function standIns(block: Block): string {
  return `
resource "terraform_data" "${block.label}" {
  count = ${block.count}
  input = { name = ${nameIn(block)}, desired_count = var.desired_count }
}
`;
}

function nameIn({ first }: Block): string {
  return `"${serviceName(`\${${first} + count.index}`)}"`;
}

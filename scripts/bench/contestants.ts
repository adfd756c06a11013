// What is raced: the same services, written for each provider.
import { SOURCE } from "../../src/install/identity.ts";
import { REGION } from "../lib/workspace.ts";

export const CONTESTANTS = ["aws", "ecsteady", "mixed", "floor"] as const;
export type Contestant = (typeof CONTESTANTS)[number];

export const LABELS: Readonly<Record<Contestant, string>> = {
  aws: "hashicorp/aws",
  ecsteady: "ecsteady",
  mixed: "both providers",
  floor: "terraform_data",
};

/** The label of the resource that has one instance for each service. */
export const FLEET = "fleet";

/** Nothing else in a state or a request looks like this, so replacing it turns one service into another. */
export const serviceName = (index: number | string): string => `fleet-member-${index}`;

export const needsAws = (contestant: Contestant): boolean => contestant === "aws" || contestant === "mixed";

const NAME = `"${serviceName(`\${count.index}`)}"`;

const VARIABLES = `
variable "endpoint" { type = string }
variable "services" { type = number }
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

const FLOOR = `
resource "terraform_data" "${FLEET}" {
  count = var.services
  input = { name = ${NAME}, desired_count = var.desired_count }
}
`;

export const CONFIGURATIONS: Readonly<Record<Contestant, string>> = {
  aws: VARIABLES + AWS + services("aws", '"web:1"'),
  ecsteady: VARIABLES + ECSTEADY + services("ecs", '"web:1"'),
  mixed: VARIABLES + AWS + ECSTEADY + TASK_DEFINITION + services("ecs", "aws_ecs_task_definition.app.arn"),
  floor: VARIABLES + FLOOR,
};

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

function services(provider: string, taskDefinition: string): string {
  return `
resource "aws_ecs_service" "${FLEET}" {
  provider = ${provider}
  count    = var.services

  name            = ${NAME}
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

# Workers that run mostly on Fargate Spot, and scale with their load and the time of day.

resource "aws_ecs_cluster" "this" {
  name = "workers"
}

resource "aws_ecs_cluster_capacity_providers" "this" {
  cluster_name       = aws_ecs_cluster.this.name
  capacity_providers = ["FARGATE", "FARGATE_SPOT"]
}

locals {
  autoscaling = {
    min_capacity = 2
    max_capacity = 20

    policies = {
      cpu    = { metric = "cpu", target = 60 }
      memory = { metric = "memory", target = 80 }
    }

    schedules = {
      morning = { schedule = "cron(0 7 ? * MON-FRI *)", min_capacity = 6, max_capacity = 20 }
      evening = { schedule = "cron(0 19 ? * MON-FRI *)", min_capacity = 2, max_capacity = 20 }
    }
  }
}

module "service" {
  source = "../../modules/service"

  name       = "worker"
  subnet_ids = var.private_subnet_ids
  image      = var.image

  # Naming the cluster this way makes the service wait for its capacity providers.
  cluster  = aws_ecs_cluster_capacity_providers.this.cluster_name
  capacity = { spot = { percent = var.spot_percent, on_demand_base = 1 } }

  desired_count = 2
  autoscaling   = var.autoscale ? local.autoscaling : null
}

# The module makes the roles, the task definition, the log group and the security group. The service is ours.

resource "aws_ecs_cluster" "this" {
  name = "reports"
}

resource "aws_secretsmanager_secret" "database" {
  name_prefix = "reports-database-"
}

# Tasks cannot start on a secret that has no value. Put the real one in outside Terraform.
resource "aws_secretsmanager_secret_version" "placeholder" {
  secret_id     = aws_secretsmanager_secret.database.arn
  secret_string = jsonencode({ password = "placeholder" })
}

module "task" {
  source = "../../modules/service"

  create_service = false
  name           = "reports"
  subnet_ids     = var.private_subnet_ids
  image          = var.image

  secrets = {
    DATABASE_PASSWORD = "${aws_secretsmanager_secret_version.placeholder.secret_id}:password::"
  }

  task_role = {
    policies = {
      publish-metrics = jsonencode({
        Version = "2012-10-17"
        Statement = [{
          Effect    = "Allow"
          Action    = "cloudwatch:PutMetricData"
          Resource  = "*"
          Condition = { StringEquals = { "cloudwatch:namespace" = "Reports" } }
        }]
      })
    }
  }
}

resource "aws_ecs_service" "reports" {
  provider = ecs

  name                  = module.task.name
  cluster               = aws_ecs_cluster.this.name
  task_definition       = module.task.task_definition_arn
  launch_type           = "FARGATE"
  desired_count         = 1
  wait_for_steady_state = true

  network_configuration {
    subnets         = module.task.network_configuration.subnets
    security_groups = module.task.network_configuration.security_groups
  }
}

resource "aws_cloudwatch_log_group" "this" {
  count  = local.creates_task_definition ? 1 : 0
  region = var.region

  name              = var.logs.name
  name_prefix       = var.logs.name == null ? "/ecs/${local.name}/" : null
  retention_in_days = var.logs.retention_in_days
  kms_key_id        = var.logs.kms_key_arn
  skip_destroy      = var.logs.keep_on_destroy
  tags              = var.tags

  lifecycle {
    create_before_destroy = true
  }
}

locals {
  default_logs = [
    for group in aws_cloudwatch_log_group.this : {
      driver  = "awslogs"
      secrets = tomap({})
      options = tomap({
        awslogs-group         = group.name
        awslogs-region        = group.region
        awslogs-stream-prefix = "ecs"
      })
    }
  ]
}

# The role that the application runs as.

locals {
  creates_task_role = local.creates_task_definition && !contains(keys(var.existing_roles), "task")
  task_role_arn     = lookup(var.existing_roles, "task", one(aws_iam_role.task[*].arn))
}

resource "aws_iam_role" "task" {
  count = local.creates_task_role ? 1 : 0

  name_prefix          = "${local.role_prefix}-task-"
  description          = "What ${local.name} may do"
  assume_role_policy   = local.tasks_trust_policy
  permissions_boundary = var.permissions_boundary
  tags                 = var.tags

  lifecycle {
    create_before_destroy = true
  }
}

resource "aws_iam_role_policy" "ecs_exec" {
  count = local.creates_task_role && var.enable_execute_command ? 1 : 0

  role        = aws_iam_role.task[0].name
  name_prefix = "ecs-exec-"
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect   = "Allow"
      Resource = "*" # These actions have no narrower resource.
      Action = [
        "ssmmessages:CreateControlChannel",
        "ssmmessages:CreateDataChannel",
        "ssmmessages:OpenControlChannel",
        "ssmmessages:OpenDataChannel",
      ]
    }]
  })
}

resource "aws_iam_role_policy" "task" {
  for_each = var.task_role.policies

  role   = one(aws_iam_role.task[*].name)
  name   = each.key
  policy = each.value

  lifecycle {
    precondition {
      condition     = local.creates_task_role
      error_message = "task_role is for the module's own role, and there is none with existing_roles.task or existing_task_definition."
    }
  }
}

resource "aws_iam_role_policy_attachment" "task" {
  for_each = var.task_role.policy_arns

  role       = one(aws_iam_role.task[*].name)
  policy_arn = each.value

  lifecycle {
    precondition {
      condition     = local.creates_task_role
      error_message = "task_role is for the module's own role, and there is none with existing_roles.task or existing_task_definition."
    }
  }
}

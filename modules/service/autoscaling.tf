locals {
  scaling_policies  = merge({}, var.autoscaling[*].policies...)
  scaling_schedules = merge({}, var.autoscaling[*].schedules...)

  predefined_metrics = {
    cpu      = "ECSServiceAverageCPUUtilization"
    memory   = "ECSServiceAverageMemoryUtilization"
    requests = "ALBRequestCountPerTarget"
  }
}

resource "aws_appautoscaling_target" "this" {
  count  = var.autoscaling != null ? 1 : 0
  region = var.region

  service_namespace  = "ecs"
  scalable_dimension = "ecs:service:DesiredCount"
  resource_id        = "service/${local.cluster_name}/${local.service_name}"
  min_capacity       = var.autoscaling.min_capacity
  max_capacity       = var.autoscaling.max_capacity
  tags               = var.tags

  lifecycle {
    precondition {
      condition     = var.create_service
      error_message = "autoscaling needs the module's own service, but create_service is false."
    }
  }
}

resource "aws_appautoscaling_policy" "this" {
  for_each = local.scaling_policies
  region   = var.region

  name               = each.key
  policy_type        = "TargetTrackingScaling"
  service_namespace  = aws_appautoscaling_target.this[0].service_namespace
  scalable_dimension = aws_appautoscaling_target.this[0].scalable_dimension
  resource_id        = aws_appautoscaling_target.this[0].resource_id

  target_tracking_scaling_policy_configuration {
    target_value       = each.value.target
    disable_scale_in   = !each.value.scale_in
    scale_in_cooldown  = each.value.scale_in_cooldown
    scale_out_cooldown = each.value.scale_out_cooldown

    dynamic "predefined_metric_specification" {
      for_each = each.value.metric[*]
      iterator = metric
      content {
        predefined_metric_type = local.predefined_metrics[metric.value]
        resource_label         = each.value.resource_label
      }
    }

    dynamic "customized_metric_specification" {
      for_each = each.value.custom_metric[*]
      iterator = metric
      content {
        namespace   = metric.value.namespace
        metric_name = metric.value.name
        statistic   = metric.value.statistic

        dynamic "dimensions" {
          for_each = metric.value.dimensions
          content {
            name  = dimensions.key
            value = dimensions.value
          }
        }
      }
    }
  }
}

resource "aws_appautoscaling_scheduled_action" "this" {
  for_each = local.scaling_schedules
  region   = var.region

  name               = each.key
  schedule           = each.value.schedule
  timezone           = each.value.timezone
  service_namespace  = aws_appautoscaling_target.this[0].service_namespace
  scalable_dimension = aws_appautoscaling_target.this[0].scalable_dimension
  resource_id        = aws_appautoscaling_target.this[0].resource_id

  scalable_target_action {
    min_capacity = each.value.min_capacity
    max_capacity = each.value.max_capacity
  }
}

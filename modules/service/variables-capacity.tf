variable "desired_count" {
  description = "How many tasks run: by default one. With `autoscaling` it is only the count to start from, by default the minimum."
  type        = number
  default     = null

  validation {
    condition     = alltrue([for count in var.desired_count[*] : count >= 0 && count == floor(count)])
    error_message = "desired_count must be a whole number, 0 or more."
  }
}

variable "autoscaling" {
  description = "Hands the count of tasks to Application Auto Scaling. Without `policies` it holds CPU at 70 percent."
  type = object({
    min_capacity = optional(number, 1)
    max_capacity = number
    policies = optional(map(object({ # target tracking, by name
      target             = number
      metric             = optional(string) # cpu, memory or requests
      resource_label     = optional(string) # for requests: "${lb.arn_suffix}/${target_group.arn_suffix}"
      scale_in           = optional(bool, true)
      scale_in_cooldown  = optional(number, 300)
      scale_out_cooldown = optional(number, 60)
      custom_metric = optional(object({
        namespace  = string
        name       = string
        statistic  = optional(string, "Average")
        dimensions = optional(map(string), {})
      }))
    })), { cpu = { metric = "cpu", target = 70 } })
    schedules = optional(map(object({ # by name
      schedule     = string           # cron(...), rate(...) or at(...)
      timezone     = optional(string, "UTC")
      min_capacity = optional(number)
      max_capacity = optional(number)
    })), {})
  })
  default = null

  validation {
    condition     = alltrue([for scaling in var.autoscaling[*] : 0 <= scaling.min_capacity && scaling.min_capacity <= scaling.max_capacity])
    error_message = "autoscaling.min_capacity must lie between 0 and autoscaling.max_capacity."
  }

  validation {
    condition = alltrue(flatten([
      for scaling in var.autoscaling[*] : [
        for policy in values(scaling.policies) :
        policy.custom_metric == null ? can(regex("^(cpu|memory|requests)$", policy.metric)) : policy.metric == null
      ]
    ]))
    error_message = "Each of autoscaling.policies takes either a metric (cpu, memory or requests) or a custom_metric."
  }

  validation {
    condition = alltrue(flatten([
      for scaling in var.autoscaling[*] : [
        for policy in values(scaling.policies) : (policy.metric == "requests") == (policy.resource_label != null)
      ]
    ]))
    error_message = "In autoscaling.policies, metric = \"requests\" and resource_label go together."
  }

  validation {
    condition = alltrue(flatten([
      for scaling in var.autoscaling[*] : [
        for action in values(scaling.schedules) :
        can(regex("^(cron|rate|at)\\(.+\\)$", action.schedule)) && (action.min_capacity != null || action.max_capacity != null)
      ]
    ]))
    error_message = "Each of autoscaling.schedules needs a schedule such as \"cron(0 8 * * ? *)\", and min_capacity or max_capacity."
  }
}

variable "capacity" {
  description = "What tasks run on: at most one of these members. By default, the `FARGATE` launch type. Capacity providers, Fargate's too, must be attached to the cluster."
  type = object({
    launch_type = optional(string)
    spot = optional(object({
      percent        = optional(number, 100) # of the tasks beyond the base
      on_demand_base = optional(number, 0)
    }))
    strategy = optional(map(object({ # by capacity provider
      weight = optional(number, 1)
      base   = optional(number, 0)
    })), {})
    cluster_default = optional(bool, false)
  })
  default  = {}
  nullable = false

  validation {
    condition     = length([for set in [var.capacity.launch_type != null, var.capacity.spot != null, length(var.capacity.strategy) > 0, var.capacity.cluster_default] : set if set]) <= 1
    error_message = "capacity takes only one of launch_type, spot, strategy and cluster_default."
  }

  validation {
    condition     = contains(["FARGATE", "EC2", "EXTERNAL", "MANAGED_INSTANCES"], coalesce(var.capacity.launch_type, "FARGATE"))
    error_message = "capacity.launch_type must be FARGATE, EC2, EXTERNAL or MANAGED_INSTANCES."
  }

  validation {
    condition     = alltrue([for spot in var.capacity.spot[*] : contains(range(101), spot.percent) && spot.on_demand_base >= 0])
    error_message = "capacity.spot takes a whole percent from 0 to 100, and an on_demand_base of 0 or more."
  }
}

variable "platform_version" {
  description = "The Fargate platform version. A new service without one takes `LATEST`."
  type        = string
  default     = null

  validation {
    condition     = var.platform_version == null || can(regex("^(LATEST|\\d+\\.\\d+\\.\\d+)$", var.platform_version))
    error_message = "platform_version must be LATEST or a version such as \"1.4.0\"."
  }
}

variable "scheduling_strategy" {
  description = "`REPLICA` keeps a count of tasks running; `DAEMON` runs one on each instance."
  type        = string
  default     = "REPLICA"
  nullable    = false

  validation {
    condition     = contains(["REPLICA", "DAEMON"], var.scheduling_strategy)
    error_message = "scheduling_strategy must be REPLICA or DAEMON."
  }
}

variable "placement" {
  description = "How ECS chooses an instance for a task. Not for Fargate."
  type = object({
    strategies        = optional(list(object({ type = string, field = optional(string) })), []) # the first counts most
    member_of         = optional(list(string), [])                                              # cluster query expressions
    distinct_instance = optional(bool, false)
  })
  default = null

  validation {
    condition     = alltrue([for type in flatten(var.placement[*].strategies[*].type) : contains(["spread", "binpack", "random"], type)])
    error_message = "The type of each of placement.strategies must be spread, binpack or random."
  }
}

variable "availability_zone_rebalancing" {
  description = "Whether ECS moves tasks to even out Availability Zones. By default ECS turns it on where it can."
  type        = bool
  default     = null
}

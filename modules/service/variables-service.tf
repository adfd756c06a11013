variable "name" {
  description = "The service's name, which also names what the module makes. By default it is the last part of `image`'s repository, so set it if that can change: a new name is a new service."
  type        = string
  default     = null

  validation {
    condition     = var.name == null || can(regex("^[\\w-]{1,200}$", var.name))
    error_message = "name takes 1 to 200 letters, digits, hyphens and underscores."
  }
}

variable "cluster" {
  description = "The cluster's name or ARN. Required, unless `create_service` is false."
  type        = string
  default     = null

  validation {
    condition     = var.cluster == null || can(regex("^(arn:[^/]+:cluster/)?[\\w-]{1,255}$", var.cluster))
    error_message = "cluster must be a cluster's name or ARN."
  }
}

variable "create_service" {
  description = "False makes everything but the service, for one that is written outside the module."
  type        = bool
  default     = true
  nullable    = false
}

variable "managed_externally" {
  description = "What is set on create and then belongs to someone else: any member of a container, such as `containers.app.image` for a [pipeline](#a-pipeline-that-releases), or an argument of the service. It must be known at plan."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = alltrue([for name in var.managed_externally : can(regex("^([a-z_]+|containers\\.(\\*|[\\w-]+)\\.([a-zA-Z]+|(environment|dockerLabels)\\..+))$", name))])
    error_message = "managed_externally takes containers.NAME.MEMBER such as containers.app.image, containers.NAME.environment.KEY and containers.NAME.dockerLabels.KEY, where NAME may be *, and top-level arguments and blocks of aws_ecs_service, such as \"desired_count\"."
  }
}

variable "use_name_prefix" {
  description = "Adds a unique suffix to the service's name. Needed when something that has `create_before_destroy` depends on the service."
  type        = bool
  default     = false
  nullable    = false
}

variable "prevent_replacement" {
  description = "Fails a plan that would replace the service."
  type        = bool
  default     = false
  nullable    = false
}

variable "force_delete" {
  description = "Deletes the service without scaling it to zero first."
  type        = bool
  default     = false
  nullable    = false
}

variable "region" {
  description = "The region of everything in the module. By default, each provider's own."
  type        = string
  default     = null

  validation {
    condition     = var.region == null || can(regex("^[a-z]+(-[a-z]+)+-\\d+$", var.region))
    error_message = "region must be a name such as \"eu-west-1\"."
  }
}

variable "tags" {
  description = "Tags for everything that takes them."
  type        = map(string)
  default     = {}
  nullable    = false

  validation {
    condition     = length(var.tags) <= 50 && !anytrue([for key in keys(var.tags) : startswith(lower(key), "aws:")])
    error_message = "tags takes at most 50 keys, and none that starts with \"aws:\"."
  }
}

variable "propagate_tags" {
  description = "Where tasks copy their tags from: `SERVICE`, `TASK_DEFINITION` or `NONE`."
  type        = string
  default     = "SERVICE"
  nullable    = false

  validation {
    condition     = contains(["SERVICE", "TASK_DEFINITION", "NONE"], var.propagate_tags)
    error_message = "propagate_tags must be SERVICE, TASK_DEFINITION or NONE."
  }
}

variable "enable_ecs_managed_tags" {
  description = "Has ECS tag each task with its cluster and service."
  type        = bool
  default     = true
  nullable    = false
}

variable "task_role" {
  description = "What the application may do. By default, nothing."
  type = object({
    policies    = optional(map(string), {}) # name => JSON
    policy_arns = optional(map(string), {}) # any key => managed policy
  })
  default  = {}
  nullable = false

  validation {
    condition     = alltrue([for policy in values(var.task_role.policies) : can(jsondecode(policy).Statement)])
    error_message = "Each of task_role.policies must be an IAM policy in JSON."
  }

  validation {
    condition     = alltrue([for arn in values(var.task_role.policy_arns) : can(regex("^arn:[^/]+:policy/", arn))])
    error_message = "Each of task_role.policy_arns must be a policy's ARN."
  }
}

variable "execution_role" {
  description = "What ECS may do to start a task, beyond pulling its images, reading its secrets and writing its logs."
  type = object({
    policies    = optional(map(string), {}) # name => JSON
    policy_arns = optional(map(string), {}) # any key => managed policy
  })
  default  = {}
  nullable = false

  validation {
    condition     = alltrue([for policy in values(var.execution_role.policies) : can(jsondecode(policy).Statement)])
    error_message = "Each of execution_role.policies must be an IAM policy in JSON."
  }

  validation {
    condition     = alltrue([for arn in values(var.execution_role.policy_arns) : can(regex("^arn:[^/]+:policy/", arn))])
    error_message = "Each of execution_role.policy_arns must be a policy's ARN."
  }
}

variable "secrets_kms_key_arns" {
  description = "The customer managed keys that encrypt the secrets."
  type        = list(string)
  default     = []
  nullable    = false

  validation {
    condition     = alltrue([for arn in var.secrets_kms_key_arns : can(regex("^arn:[^:]+:kms:[^/]+:key/", arn))])
    error_message = "secrets_kms_key_arns takes the ARNs of keys, not their ids or aliases."
  }
}

variable "existing_roles" {
  description = "ARNs of roles to use, unchanged, instead of making them. The keys are `execution`, `task`, `infrastructure`, `code_deploy`, and `service` for the service's `iam_role`. A null value means no such role."
  type        = map(string)
  default     = {}
  nullable    = false

  validation {
    condition     = length(setsubtract(keys(var.existing_roles), ["execution", "task", "infrastructure", "code_deploy", "service"])) == 0
    error_message = "The keys of existing_roles are execution, task, infrastructure, code_deploy and service."
  }

  validation {
    condition     = alltrue([for arn in values(var.existing_roles) : arn == null || can(regex("^arn:[^/]+:role/", arn))])
    error_message = "Each value in existing_roles must be a role's ARN."
  }
}

variable "permissions_boundary" {
  description = "The ARN of a permissions boundary for every role that the module makes."
  type        = string
  default     = null

  validation {
    condition     = var.permissions_boundary == null || can(regex("^arn:[^/]+:policy/", var.permissions_boundary))
    error_message = "permissions_boundary must be a policy's ARN."
  }
}

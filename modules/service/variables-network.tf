variable "subnet_ids" {
  description = "Where tasks run. Required in the `awsvpc` network mode."
  type        = list(string)
  default     = []
  nullable    = false

  validation {
    condition     = length(var.subnet_ids) <= 16 && alltrue([for id in var.subnet_ids : startswith(id, "subnet-")])
    error_message = "subnet_ids takes at most 16 ids, each starting with \"subnet-\"."
  }
}

variable "vpc_id" {
  description = "The subnets' VPC. By default it is read from the first subnet, which replaces the security group whenever that read has to wait for the apply."
  type        = string
  default     = null

  validation {
    condition     = var.vpc_id == null || can(regex("^vpc-", var.vpc_id))
    error_message = "vpc_id must start with \"vpc-\"."
  }
}

variable "network_mode" {
  description = "`awsvpc`, or on instances also `bridge`, `host` or `none`."
  type        = string
  default     = "awsvpc"
  nullable    = false

  validation {
    condition     = contains(["awsvpc", "bridge", "host", "none"], var.network_mode)
    error_message = "network_mode must be awsvpc, bridge, host or none."
  }
}

variable "assign_public_ip" {
  description = "Gives each Fargate task a public address, which it needs to pull images in a subnet with no NAT gateway or endpoints."
  type        = bool
  default     = false
  nullable    = false
}

variable "create_security_group" {
  description = "Makes a security group for the tasks, with `ingress` and `egress` as its rules."
  type        = bool
  default     = true
  nullable    = false
}

variable "security_group_ids" {
  description = "More security groups for the tasks."
  type        = list(string)
  default     = []
  nullable    = false

  validation {
    condition     = length(var.security_group_ids) <= 5 && alltrue([for id in var.security_group_ids : startswith(id, "sg-")])
    error_message = "security_group_ids takes at most 5 ids, each starting with \"sg-\"."
  }
}

variable "ingress" {
  description = "What may reach the tasks, by the name of the rule. By default, nothing."
  type = map(object({
    port              = optional(number)
    to_port           = optional(number)        # for a range
    protocol          = optional(string, "tcp") # "-1" is all traffic, and takes no port
    security_group_id = optional(string)        # "self" is the tasks' own group
    cidr_ipv4         = optional(string)
    cidr_ipv6         = optional(string)
    prefix_list_id    = optional(string)
  }))
  default  = {}
  nullable = false

  validation {
    condition     = alltrue([for rule in values(var.ingress) : length(compact([rule.security_group_id, rule.cidr_ipv4, rule.cidr_ipv6, rule.prefix_list_id])) == 1])
    error_message = "Each ingress rule takes exactly one of security_group_id, cidr_ipv4, cidr_ipv6 and prefix_list_id."
  }

  validation {
    condition     = alltrue([for rule in values(var.ingress) : (rule.protocol == "-1") == (rule.port == null)])
    error_message = "Each ingress rule takes either a port or protocol = \"-1\"."
  }
}

variable "egress" {
  description = "What the tasks may reach, written as `ingress` is. By default, every IPv4 address."
  type = map(object({
    port              = optional(number)
    to_port           = optional(number)
    protocol          = optional(string, "tcp")
    security_group_id = optional(string)
    cidr_ipv4         = optional(string)
    cidr_ipv6         = optional(string)
    prefix_list_id    = optional(string)
  }))
  default  = { anywhere = { protocol = "-1", cidr_ipv4 = "0.0.0.0/0" } }
  nullable = false

  validation {
    condition     = alltrue([for rule in values(var.egress) : length(compact([rule.security_group_id, rule.cidr_ipv4, rule.cidr_ipv6, rule.prefix_list_id])) == 1])
    error_message = "Each egress rule takes exactly one of security_group_id, cidr_ipv4, cidr_ipv6 and prefix_list_id."
  }

  validation {
    condition     = alltrue([for rule in values(var.egress) : (rule.protocol == "-1") == (rule.port == null)])
    error_message = "Each egress rule takes either a port or protocol = \"-1\"."
  }
}

variable "load_balancers" {
  description = "The target groups, or the Classic Load Balancer, that send traffic to the tasks. Let them in with `ingress`."
  type = list(object({
    target_group_arn = optional(string)
    elb_name         = optional(string)
    container_name   = optional(string, "app")
    container_port   = optional(number) # by default, port
    traffic_shift = optional(object({   # for the BLUE_GREEN, LINEAR and CANARY strategies
      alternate_target_group_arn = string
      production_listener_rule   = string
      test_listener_rule         = optional(string)
    }))
  }))
  default  = []
  nullable = false

  validation {
    condition     = alltrue([for balancer in var.load_balancers : (balancer.target_group_arn == null) != (balancer.elb_name == null)])
    error_message = "Each of load_balancers takes exactly one of target_group_arn and elb_name."
  }

  validation {
    condition     = length(var.load_balancers) <= 5
    error_message = "ECS takes at most 5 load_balancers."
  }
}

variable "health_check_grace_period_seconds" {
  description = "How long ECS ignores a new task's failed health checks."
  type        = number
  default     = 0
  nullable    = false

  validation {
    condition     = var.health_check_grace_period_seconds >= 0
    error_message = "health_check_grace_period_seconds cannot be negative."
  }
}

variable "service_connect" {
  description = "Joins a Service Connect namespace. Without `services`, the tasks are only clients."
  type = object({
    namespace = optional(string)                     # by default, the cluster's
    services = optional(map(object({                 # by the name of a container's port
      port                        = optional(number) # the one that clients call
      dns_name                    = optional(string)
      discovery_name              = optional(string)
      ingress_port_override       = optional(number)
      idle_timeout_seconds        = optional(number)
      per_request_timeout_seconds = optional(number)
      test_header                 = optional(object({ name = string, value = string }))
      tls                         = optional(object({ authority_arn = string, kms_key = optional(string) }))
    })), {})
    access_log = optional(object({
      format                   = optional(string, "JSON")
      include_query_parameters = optional(bool, false)
    }))
    log_configuration = optional(object({ # by default, the module's log group
      driver  = string
      options = optional(map(string), {})
      secrets = optional(map(string), {})
    }))
  })
  default = null

  validation {
    condition = alltrue(flatten([
      for connect in var.service_connect[*] : [
        for service in values(connect.services) : service.port != null || (service.dns_name == null && service.test_header == null)
      ]
    ]))
    error_message = "In service_connect.services, dns_name and test_header need a port."
  }
}

variable "service_registry" {
  description = "The Cloud Map service in which tasks are registered."
  type = object({
    registry_arn   = string
    port           = optional(number)
    container_name = optional(string)
    container_port = optional(number)
  })
  default = null

  validation {
    condition     = alltrue([for registry in var.service_registry[*] : registry.port == null || registry.container_port == null])
    error_message = "service_registry takes port or container_port, not both."
  }
}

variable "vpc_lattice" {
  description = "The VPC Lattice target groups in which tasks are registered."
  type = list(object({
    target_group_arn = string
    port_name        = optional(string, "app")
  }))
  default  = []
  nullable = false

  validation {
    condition     = alltrue([for group in var.vpc_lattice : can(regex("^arn:[^:]+:vpc-lattice:", group.target_group_arn))])
    error_message = "Each target_group_arn in vpc_lattice must be the ARN of a VPC Lattice target group."
  }
}

# AWS does not delete a group that tasks still use, and those tasks need its rules to the end. So a new group
# and its rules come first, then the rollout, and only then do the old ones go.

locals {
  creates_security_group = var.create_security_group && local.is_awsvpc
  security_group_id      = one(aws_security_group.this[*].id)
  security_group_ids     = concat(aws_security_group.this[*].id, var.security_group_ids)
}

data "aws_subnet" "first" {
  count  = local.creates_security_group ? 1 : 0
  region = var.region

  id = var.subnet_ids[0]

  lifecycle {
    precondition {
      condition     = length(var.subnet_ids) > 0
      error_message = "create_security_group needs subnet_ids. Set them, or with create_service = false turn create_security_group off."
    }
  }
}

resource "aws_security_group" "this" {
  count  = local.creates_security_group ? 1 : 0
  region = var.region

  name_prefix = "ecs-${local.name}-"
  description = "Tasks of ${local.name}"
  vpc_id      = var.vpc_id != null ? var.vpc_id : data.aws_subnet.first[0].vpc_id
  tags        = merge({ Name = local.name }, var.tags)

  lifecycle {
    create_before_destroy = true
  }
}

resource "aws_vpc_security_group_ingress_rule" "this" {
  for_each = var.ingress
  region   = var.region

  security_group_id            = local.security_group_id
  ip_protocol                  = each.value.protocol
  from_port                    = each.value.port
  to_port                      = each.value.to_port != null ? each.value.to_port : each.value.port
  referenced_security_group_id = each.value.security_group_id == "self" ? local.security_group_id : each.value.security_group_id
  cidr_ipv4                    = each.value.cidr_ipv4
  cidr_ipv6                    = each.value.cidr_ipv6
  prefix_list_id               = each.value.prefix_list_id
  tags                         = merge(var.tags, { Name = each.key })

  lifecycle {
    create_before_destroy = true

    precondition {
      condition     = local.creates_security_group
      error_message = "ingress is for the module's own security group, and there is none unless create_security_group is true and network_mode is awsvpc."
    }
  }
}

resource "aws_vpc_security_group_egress_rule" "this" {
  for_each = { for name, rule in var.egress : name => rule if local.creates_security_group }
  region   = var.region

  security_group_id            = local.security_group_id
  ip_protocol                  = each.value.protocol
  from_port                    = each.value.port
  to_port                      = each.value.to_port != null ? each.value.to_port : each.value.port
  referenced_security_group_id = each.value.security_group_id == "self" ? local.security_group_id : each.value.security_group_id
  cidr_ipv4                    = each.value.cidr_ipv4
  cidr_ipv6                    = each.value.cidr_ipv6
  prefix_list_id               = each.value.prefix_list_id
  tags                         = merge(var.tags, { Name = each.key })

  lifecycle {
    create_before_destroy = true
  }
}

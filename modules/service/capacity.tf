locals {
  spot_strategy = [
    for spot in var.capacity.spot[*] : [
      { capacity_provider = "FARGATE", weight = 100 - spot.percent, base = spot.on_demand_base },
      { capacity_provider = "FARGATE_SPOT", weight = spot.percent, base = 0 },
    ]
  ]

  capacity_provider_strategy = concat(
    [for share in flatten(local.spot_strategy) : share if share.weight + share.base > 0],
    [for name, share in var.capacity.strategy : merge(share, { capacity_provider = name })],
  )

  has_strategy = length(local.capacity_provider_strategy) > 0
  launch_type  = local.has_strategy || var.capacity.cluster_default ? null : coalesce(var.capacity.launch_type, "FARGATE")

  is_fargate = local.launch_type == "FARGATE" || anytrue([
    for share in local.capacity_provider_strategy : contains(["FARGATE", "FARGATE_SPOT"], share.capacity_provider)
  ])

  desired_count = coalesce(var.desired_count, one(var.autoscaling[*].min_capacity), 1)

  placement_constraints = flatten([
    for placement in var.placement[*] : [
      [for expression in placement.member_of : { type = "memberOf", expression = expression }],
      placement.distinct_instance ? [{ type = "distinctInstance", expression = null }] : [],
    ]
  ])
}

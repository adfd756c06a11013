# A Fargate service behind an Application Load Balancer. ECS itself moves the traffic to each new image.

resource "aws_ecs_cluster" "this" {
  name = "web"
}

module "service" {
  source = "../../modules/service"

  name          = "web"
  cluster       = aws_ecs_cluster.this.name
  subnet_ids    = var.private_subnet_ids
  image         = var.image
  port          = 80
  desired_count = 2

  ingress = {
    load_balancer = { port = 80, security_group_id = aws_security_group.load_balancer.id }
  }

  # For a rolling deployment, leave out traffic_shift and deployment. One target group is then enough.
  load_balancers = [{
    target_group_arn = aws_lb_target_group.this["blue"].arn
    traffic_shift = {
      alternate_target_group_arn = aws_lb_target_group.this["green"].arn
      production_listener_rule   = aws_lb_listener_rule.production.arn
    }
  }]

  deployment = {
    strategy             = var.strategy
    bake_time_in_minutes = 2
    step                 = var.strategy == "BLUE_GREEN" ? null : { percent = 25, bake_time_in_minutes = 1 }
  }
}

output "url" {
  value = "http://${aws_lb.this.dns_name}"
}

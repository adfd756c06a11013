/** The least that the simulator's demo cluster runs: a Fargate service, labelled and named alike. */
export function plainService(name: string, more = ""): string {
  return `
resource "aws_ecs_service" "${name}" {
  name            = "${name}"
  cluster         = "main"
  task_definition = "web:1"
  launch_type     = "FARGATE"
  network_configuration {
    subnets = ["subnet-0a1b2c3d"]
  }
  ${more}
}
`;
}

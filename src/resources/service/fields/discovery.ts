import type * as Ecs from "@aws-sdk/client-ecs";
import { arn } from "../../../ecs/arns.ts";
import { block, port, required, string } from "../../../framework/shape.ts";
import { error } from "../../../terraform/diagnostic.ts";
import { blocksOf } from "../../../terraform/value.ts";
import { controllerOf } from "../spec.ts";
import { ECS_ONLY, type Field, type Rule, WITH_THE_TASKS } from "./field.ts";

// Where tasks are registered, other than in a load balancer.

const registryPort: Rule = ({ spec }) => [
  spec.service_registries?.some(
    ({ port, containerName, containerPort }) => port && containerName && containerPort,
  ) &&
    error(
      "Invalid service_registries",
      "Set either port, or container_name and container_port, but not both.",
      ["service_registries", 0],
    ),
];

const registryContainer: Rule = (view) => [
  view.lacks("network_configuration") &&
    view.knows("deployment_controller") &&
    controllerOf(view.spec) !== "EXTERNAL" &&
    blocksOf(view.values.service_registries).some((each) => !each.container_name || !each.container_port) &&
    error(
      "Incomplete service_registries",
      "Without network_configuration, ECS needs container_name and container_port to register a task. Set both.",
      ["service_registries", 0],
    ),
];

export const serviceRegistries: Field<Ecs.ServiceRegistry[]> = {
  doc: "The Cloud Map service in which tasks are registered.",
  shape: block<Ecs.ServiceRegistry>(
    "list",
    {
      registry_arn: ["registryArn", required(arn())],
      port: ["port", port()],
      container_name: ["containerName", string()],
      container_port: ["containerPort", port()],
    },
    { max: 1 },
  ),
  route: { ...WITH_THE_TASKS, CODE_DEPLOY: "replace" },
  effect: "restart",
  read: ({ service }) => service.serviceRegistries,
  write: (serviceRegistries = []) => ({ serviceRegistries }),
  validate: { always: [registryPort], plan: [registryContainer] },
  state: { followsTaskSet: true },
};

export const vpcLattice: Field<Ecs.VpcLatticeConfiguration[]> = {
  doc: "A VPC Lattice target group in which tasks are registered.",
  shape: block<Ecs.VpcLatticeConfiguration>(
    "set",
    {
      target_group_arn: ["targetGroupArn", required(arn())],
      port_name: ["portName", required(string())],
      role_arn: ["roleArn", required(arn())],
    },
    { key: ["target_group_arn", "port_name"], fallbackKey: "port_name" },
  ),
  route: ECS_ONLY,
  effect: "restart",
  read: ({ deployment }) => deployment?.vpcLatticeConfigurations,
  write: (vpcLatticeConfigurations = []) => ({ vpcLatticeConfigurations }),
};

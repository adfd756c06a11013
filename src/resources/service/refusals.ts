// What ECS refuses of a service and its revision together. It would say so only after the migration, or the deletion.

import type { ContainerDefinition, PortMapping } from "@aws-sdk/client-ecs";
import type { Definition } from "../../ecs/definition/definition.ts";
import type { Missing } from "../../ecs/preflight/need.ts";
import type { Revision } from "../../ecs/revisions.ts";
import { quoted, suggestion } from "../../framework/text.ts";
import type { FieldName, Spec } from "./spec.ts";

export interface Refusal extends Missing {
  readonly field: FieldName;
}

/** The fields that name a container or a port. */
export const TARGET_FIELDS: readonly FieldName[] = [
  "load_balancer",
  "service_registries",
  "service_connect_configuration",
  "vpc_lattice_configurations",
];

const refusal = (field: FieldName, problem: string, advice: string): Refusal => ({
  kind: "refusal",
  field,
  problem,
  advice,
});

/** The containers and ports that the service names and the revision lacks. */
export function missingTargets(revision: string, definition: Definition, spec: Spec): Refusal[] {
  const subject = `Task definition ${revision}`;
  const containers = definition.containerDefinitions ?? [];
  const connect = spec.service_connect_configuration;
  const missing = [
    ...missingPorts(subject, containers, "load_balancer", spec.load_balancer),
    ...missingPorts(subject, containers, "service_registries", spec.service_registries),
    ...missingNames(
      subject,
      containers,
      "service_connect_configuration",
      connect?.enabled ? connect.services : [],
    ),
    ...missingNames(subject, containers, "vpc_lattice_configurations", spec.vpc_lattice_configurations),
  ];
  // Several target groups may share a port.
  return [...new Map(missing.map((each) => [each.problem, each])).values()];
}

function missingPorts(
  subject: string,
  containers: readonly ContainerDefinition[],
  field: FieldName,
  targets: readonly { containerName?: string; containerPort?: number }[] = [],
): Refusal[] {
  const names = containers.flatMap(({ name }) => name ?? []);
  return targets.flatMap(({ containerName: name, containerPort: port }) => {
    if (!name) return [];
    const container = containers.find((each) => each.name === name);
    if (!container) {
      const advice = `A ${field} block names it. Correct container_name, or add the container.${suggestion(name, names)}`;
      return refusal(field, `${subject} has no container ${quoted(name)}`, advice);
    }
    if (port === undefined || container.portMappings?.some((mapping) => maps(mapping, port))) return [];
    const advice = `A ${field} block names it. Correct container_port, or add the port to portMappings.`;
    return refusal(field, `${subject} does not map port ${port} of container ${quoted(name)}`, advice);
  });
}

function maps({ containerPort, containerPortRange }: PortMapping, port: number): boolean {
  const [first = 0, last = 0] = containerPortRange?.split("-").map(Number) ?? [];
  return containerPort === port || (first <= port && port <= last);
}

function missingNames(
  subject: string,
  containers: readonly ContainerDefinition[],
  field: FieldName,
  targets: readonly { portName?: string }[] = [],
): Refusal[] {
  const names = containers.flatMap(({ portMappings = [] }) => portMappings).flatMap(({ name }) => name ?? []);
  return targets.flatMap(({ portName }) => {
    if (!portName || names.includes(portName)) return [];
    const advice = `A ${field} block names it. Correct port_name, or give a port mapping that name.${suggestion(portName, names)}`;
    return refusal(field, `${subject} has no port named ${quoted(portName)}`, advice);
  });
}

/** For a create. An update may leave the network out, and ECS then drops it along with the mode. */
export function wrongNetwork(revision: string, { networkMode }: Definition, spec: Spec): Refusal[] {
  const isAwsvpc = networkMode === "awsvpc";
  if (isAwsvpc === (spec.network_configuration !== undefined)) return [];
  const problem = `Task definition ${revision} ${isAwsvpc ? "needs a" : "takes no"} network_configuration`;
  const advice = `Its network_mode is ${isAwsvpc ? "" : "not "}awsvpc. Change that, or ${isAwsvpc ? "add" : "remove"} the block.`;
  return [refusal("network_configuration", problem, advice)];
}

/** A service goes on running a deregistered revision, but cannot be given one. */
export function notActive(name: string, revision: Revision | undefined): Refusal | undefined {
  if (revision?.description.status === "ACTIVE") return undefined;
  const problem = `Task definition ${name} ${revision ? "is deregistered" : "does not exist"}`;
  return refusal("task_definition", problem, "task_definition has to name an ACTIVE revision.");
}

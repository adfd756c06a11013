import type { LoadBalancer, PortMapping } from "@aws-sdk/client-ecs";
import { quoted, suggestion } from "../../framework/text.ts";
import type { Definition } from "../definition/definition.ts";
import type { Missing } from "./need.ts";

/** The containers and ports that load balancers name and the revision lacks. A target group's own port may be any. */
export function missingTargets(
  revision: string,
  { containerDefinitions: containers = [] }: Definition,
  balancers: readonly LoadBalancer[] = [],
): Missing[] {
  const subject = `Task definition ${revision}`;
  const missing = balancers.flatMap(({ containerName: name, containerPort: port }) => {
    if (!name) return [];
    const container = containers.find((each) => each.name === name);
    if (!container) {
      const likely = suggestion(
        name,
        containers.flatMap((each) => each.name ?? []),
      );
      return {
        problem: `${subject} has no container ${quoted(name)}`,
        advice: `A load_balancer block sends traffic to it. Correct container_name, or add the container.${likely}`,
      };
    }
    if (port === undefined || container.portMappings?.some((mapping) => maps(mapping, port))) return [];
    return {
      problem: `${subject} does not map port ${port} of container ${quoted(name)}`,
      advice:
        "A load_balancer block sends traffic to it. Correct container_port, or add the port to portMappings.",
    };
  });
  // Several target groups may share a port.
  return [...new Map(missing.map((each) => [each.problem, each])).values()].map((each) => ({
    ...each,
    kind: "port",
  }));
}

function maps({ containerPort, containerPortRange }: PortMapping, port: number): boolean {
  const [first = 0, last = 0] = containerPortRange?.split("-").map(Number) ?? [];
  return containerPort === port || (first <= port && port <= last);
}

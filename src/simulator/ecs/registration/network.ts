import type * as Ecs from "@aws-sdk/client-ecs";
import { type Definition, sharesPorts } from "./normalize.ts";
import { firstDuplicate, isSet, type Problems } from "./problems.ts";

const isPort = (port = 0) => port >= 1 && port <= 65_535;

/** The first and the last container port of a mapping. */
function spanOf({ containerPortRange = "", containerPort = 0 }: Ecs.PortMapping): [number, number] {
  const [, first = containerPort, last = containerPort] =
    /^(\d+)-(\d+)$/.exec(containerPortRange)?.map(Number) ?? [];
  return [first, last];
}

function* rangeProblems(port: Ecs.PortMapping): Problems {
  const { containerPortRange, containerPort, hostPort } = port;
  if (containerPort || hostPort) yield "A port mapping cannot specify both single port and port range.";
  const [first, last] = spanOf(port);
  if (!(isPort(first) && isPort(last) && first < last))
    yield `Invalid 'containerPortRange' setting '${containerPortRange}'.`;
}

function* portProblems(port: Ecs.PortMapping, mode: Ecs.NetworkMode): Problems {
  const { name, containerPort, hostPort } = port;
  if (mode === "none") yield "Port mappings are not supported on container when networkMode=none.";
  if (name !== undefined && !/^[a-z0-9_][a-z0-9_-]{0,63}$/.test(name))
    yield `Invalid port mapping name '${name}'. It takes up to 64 of a-z, 0-9, _ and -, and cannot start with -.`;
  if (port.containerPortRange !== undefined) return yield* rangeProblems(port);
  if (!isPort(containerPort)) yield "Invalid 'containerPort' setting in port mappings.";
  if (hostPort && !isPort(hostPort)) yield "Invalid 'hostPort' setting in port mappings.";
  if (sharesPorts(mode) && hostPort !== containerPort)
    yield `When networkMode=${mode}, the host ports and container ports in port mappings must match.`;
}

/** A range shares none of its ports with another mapping of the same address. */
function* overlapProblems(ports: readonly Ecs.PortMapping[], mode: Ecs.NetworkMode): Problems {
  for (const [index, a] of ports.entries()) {
    for (const b of ports.slice(0, index)) {
      const [[aFirst, aLast], [bFirst, bLast]] = [spanOf(a), spanOf(b)];
      const shared = Math.max(aFirst, bFirst);
      const mayShare = a.protocol !== b.protocol || !(a.containerPortRange || b.containerPortRange);
      if (!mayShare && shared <= Math.min(aLast, bLast))
        yield `${a.protocol?.toUpperCase()} container port '${shared}' is used multiple times in task when networkMode=${mode}.`;
    }
  }
}

const notUnderAwsvpc = [
  ["hostname", "hostname is"],
  ["extraHosts", "Extra hosts are"],
  ["dnsServers", "DNS servers are"],
  ["disableNetworking", "Disable Networking is"],
] as const;

function* containerProblems(container: Ecs.ContainerDefinition, mode: Ecs.NetworkMode): Problems {
  for (const port of container.portMappings ?? []) yield* portProblems(port, mode);
  if (mode !== "bridge" && isSet(container.links)) yield `Links are not supported when networkMode=${mode}.`;
  if (mode !== "awsvpc") return;
  for (const [setting, subject] of notUnderAwsvpc)
    if (isSet(container[setting])) yield `${subject} not supported on container when networkMode=awsvpc.`;
}

export function* networkProblems(definition: Definition): Problems {
  const { containerDefinitions: containers, networkMode = "bridge", proxyConfiguration: proxy } = definition;
  for (const container of containers) yield* containerProblems(container, networkMode);
  const ports = containers.flatMap(({ portMappings = [] }) => portMappings);
  const repeated = firstDuplicate(ports.flatMap(({ name }) => name ?? []));
  if (repeated) yield `Invalid port mapping '${repeated}': port mapping name is already used.`;
  const addresses = sharesPorts(networkMode)
    ? [ports]
    : containers.map(({ portMappings = [] }) => portMappings);
  for (const portsOfOne of addresses) yield* overlapProblems(portsOfOne, networkMode);
  if (!proxy) return;
  if (networkMode !== "awsvpc") yield "APPMESH proxy configuration is only supported in networkMode=awsvpc.";
  if (!containers.some(({ name }) => name === proxy.containerName))
    yield `Proxy container [${proxy.containerName}] does not exist.`;
  if (!isSet(proxy.properties)) yield "Ingress port not found";
}

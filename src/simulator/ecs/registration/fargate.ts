import type * as Ecs from "@aws-sdk/client-ecs";
import { isInEcr } from "./attributes.ts";
import type { Definition } from "./normalize.ts";
import { isSet, type Problems } from "./problems.ts";

const steps = (from: number, to: number, by = 1) =>
  Array.from({ length: (to - from) / by + 1 }, (_, index) => from + index * by);

const gibibytesByCpu = new Map([
  [256, [0.5, 1, 2]],
  [512, steps(1, 4)],
  [1024, steps(2, 8)],
  [2048, steps(4, 16)],
  [4096, steps(8, 30)],
  [8192, steps(16, 60, 4)],
  [16_384, steps(32, 120, 8)],
  [32_768, [60, 120, 244]],
]);
const largestCpu = Math.max(...gibibytesByCpu.keys());
const windowsCpus = [1024, 2048, 4096];
const logDrivers = ["awslogs", "splunk", "awsfirelens"];

function isOffered({ cpu, memory, runtimePlatform }: Definition): boolean {
  const units = Number(cpu);
  if (runtimePlatform?.operatingSystemFamily?.startsWith("WINDOWS") && !windowsCpus.includes(units))
    return false;
  // Fargate keeps adding larger sizes.
  return units > largestCpu || (gibibytesByCpu.get(units)?.includes(Number(memory) / 1024) ?? false);
}

function* unsupported(settings: Record<string, unknown>): Problems {
  for (const [name, value] of Object.entries(settings))
    if (isSet(value)) yield `Fargate compatible task definitions do not support ${name}`;
}

function* containerProblems(container: Ecs.ContainerDefinition, { executionRoleArn }: Definition): Problems {
  const { logDriver, options } = container.logConfiguration ?? {};
  const needsRole = "Fargate requires task definition to have execution role ARN to support";
  if (!executionRoleArn && logDriver === "awslogs") yield `${needsRole} log driver awslogs.`;
  if (!executionRoleArn && isInEcr(container)) yield `${needsRole} ECR images.`;
  if (logDriver === "awslogs" && !options?.["awslogs-stream-prefix"])
    yield "Fargate requires log configuration options to include awslogs-stream-prefix to support log driver awslogs.";
  if (logDriver && !logDrivers.includes(logDriver))
    yield `${logDriver} is not a valid log driver. Must be one of [${logDrivers.join(",")}]`;

  if (container.privileged)
    yield "Fargate requires that the 'privileged' setting be 'false' at the container level.";
  const { devices, sharedMemorySize, maxSwap, swappiness, capabilities } = container.linuxParameters ?? {};
  const { dockerSecurityOptions } = container;
  yield* unsupported({ devices, sharedMemorySize, dockerSecurityOptions });
  yield* unsupported({ maxSwap: maxSwap !== undefined, swappiness: swappiness !== undefined });
  for (const capability of capabilities?.add ?? [])
    if (capability !== "SYS_PTRACE") yield `${capability} is not allowed on Fargate.`;
  if (container.resourceRequirements?.some(({ type }) => type === "GPU"))
    yield "Tasks using the Fargate launch type do not support GPU resource requirements.";
  if ((container.stopTimeout ?? 0) > 120)
    yield "Tasks using the Fargate launch type must have a container stop timeout of at most 120 seconds.";
}

export function* fargateTaskProblems(definition: Definition): Problems {
  const { cpu, memory } = definition;
  if (definition.networkMode !== "awsvpc") yield "Fargate only supports network mode 'awsvpc'.";
  if (!cpu || !memory)
    yield `Fargate requires that '${cpu ? "memory" : "cpu"}' be defined at the task level.`;
  if (!isOffered(definition))
    yield `No Fargate configuration exists for given values: ${cpu} CPU, ${memory} memory.`;
}

export function* fargateFeatureProblems(definition: Definition): Problems {
  for (const container of definition.containerDefinitions) yield* containerProblems(container, definition);
  yield* unsupported({ ipcMode: definition.ipcMode, constraints: definition.placementConstraints });
  if (definition.pidMode === "host")
    yield "Tasks using the Fargate launch type do not support pidMode 'host'.";
  for (const { host, dockerVolumeConfiguration } of definition.volumes)
    yield* unsupported({ sourcePath: host?.sourcePath, dockerVolumeConfiguration });
}

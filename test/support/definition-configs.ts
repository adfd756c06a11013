// Generated task definitions. `configOf` writes no default, so two that differ in text differ in meaning.
import fc from "fast-check";
import type { Config } from "./core.ts";
import { roleArn } from "./ecs.ts";

const oneOf = (...values: unknown[]) => fc.constantFrom(undefined, ...values);
const variables = fc.dictionary(
  fc.constantFrom("A", "B", "b", "10", "9"),
  fc.constantFrom("", "hunter2", 'é\n"<&>'),
);

const anyContainer = fc.record({
  image: fc.constantFrom("api:1", "api:2"),
  cpu: oneOf(64),
  command: oneOf(["a", "hunter2"], ["hunter2", "a"], [""]),
  environment: variables.map((each) => Object.entries(each).map(([name, value]) => ({ name, value }))),
  dockerLabels: variables.map((each) => (Object.keys(each).length > 0 ? each : undefined)),
  secrets: oneOf([
    { name: "S", valueFrom: "/a" },
    { name: "T", valueFrom: "/b" },
  ]),
  portMappings: oneOf(
    [{ containerPort: 80 }],
    [{ containerPort: 80, protocol: "udp" }, { containerPortRange: "90-99" }],
  ),
  healthCheck: oneOf({ command: ["CMD", "true"] }, { command: ["CMD", "true"], retries: 5 }),
  linuxParameters: oneOf({ capabilities: { drop: ["CHOWN", "MKNOD"] } }, { initProcessEnabled: true }),
  restartPolicy: oneOf({ enabled: true }),
  isRouter: fc.boolean(),
  stopTimeout: oneOf(2, 30),
  readonlyRootFilesystem: oneOf(true),
});

export const anyDefinition = fc.record({
  launch: fc.constantFrom("fargate", "awsvpc", "host", "bridge"),
  size: fc.constantFrom([256, 512], [1024, 2048]),
  app: anyContainer,
  side: fc.option(anyContainer, { nil: undefined }),
  role: oneOf("task"),
  architecture: oneOf("ARM64"),
  pidMode: oneOf("task"),
  faultInjection: oneOf(true),
  scratch: oneOf({}, { configure_at_launch: true }),
  efs: oneOf(
    {},
    { root_directory: "/a" },
    { transit_encryption: "ENABLED", authorization_config: [{ iam: "ENABLED" }] },
  ),
  docker: oneOf({}, { scope: "shared", labels: { a: "b" } }),
  tags: oneOf({ Team: "a" }, { Team: "b", Stage: "" }),
});

export function configOf(model): Config {
  const { launch, size, app, side, role, architecture, scratch, efs, docker } = model;
  const routing = {
    firelensConfiguration: { type: "fluentbit" },
    logConfiguration: { logDriver: "awsfirelens" },
  };
  const container = ({ isRouter, ...members }) => ({ ...members, ...(isRouter && routing) });
  const containers = [
    container({ name: "app", ...app }),
    side && container({ name: "agent", essential: false, ...side, portMappings: undefined }),
  ];
  const volume = [
    scratch && { name: "scratch", ...scratch },
    efs && { name: "efs", efs_volume_configuration: [{ file_system_id: "fs-1", ...efs }] },
    docker && launch !== "fargate" && { name: "docker", docker_volume_configuration: [docker] },
  ];
  return {
    family: "api",
    requires_compatibilities: launch === "fargate" ? ["FARGATE"] : undefined,
    network_mode: { fargate: "awsvpc", awsvpc: "awsvpc", host: "host" }[launch],
    cpu: String(size[0]),
    memory: String(size[1]),
    execution_role_arn: roleArn("execution"),
    task_role_arn: role && roleArn(role),
    runtime_platform: architecture && [{ cpu_architecture: architecture }],
    pid_mode: model.pidMode,
    enable_fault_injection: model.faultInjection,
    volume: volume.filter(Boolean),
    tags: model.tags,
    container_definitions: JSON.stringify(containers.filter(Boolean)),
  };
}

/** The same definition in other words. `choices` decides, one after another, which of them are used. */
export function respelled(model, choices: readonly boolean[]): Config {
  const config = JSON.parse(JSON.stringify(configOf(model)));
  let count = 0;
  const choose = () => choices[count++ % choices.length];
  const some = (members: object) => Object.fromEntries(Object.entries(members).filter(choose));
  const shuffled = (list) => (choose() ? list?.toReversed() : list);
  const inAnyCase = (value) => {
    if (Array.isArray(value)) return value.map(inAnyCase);
    if (typeof value !== "object" || value === null) return value;
    const members = Object.entries(value).map(([key, each]) => [
      choose() ? key.toUpperCase() : key,
      key === "dockerLabels" ? each : inAnyCase(each),
    ]);
    return Object.fromEntries(members);
  };

  const port = (mapping) => ({
    ...some({
      protocol: "tcp",
      ...(mapping.containerPort && { hostPort: model.launch === "bridge" ? 0 : mapping.containerPort }),
    }),
    ...mapping,
  });
  const container = ({
    environment,
    secrets,
    portMappings,
    healthCheck,
    linuxParameters: linux,
    restartPolicy,
    ...rest
  }) => ({
    ...some({
      cpu: 0,
      essential: true,
      versionConsistency: "enabled",
      privileged: false,
      links: [],
      dockerLabels: {},
      hostname: null,
    }),
    ...some(rest.firelensConfiguration ? { user: "0" } : {}),
    ...rest,
    environment: shuffled([...environment, ...(choose() ? [{ name: "UNSET", value: null }, null] : [])]),
    secrets: shuffled(secrets),
    portMappings: shuffled(portMappings?.map(port)),
    healthCheck: healthCheck && {
      ...some({ interval: 30, timeout: 5, retries: 3, startPeriod: 0 }),
      ...healthCheck,
    },
    linuxParameters: {
      ...some({ initProcessEnabled: false }),
      ...linux,
      ...some({
        capabilities: { add: [], drop: shuffled(linux?.capabilities?.drop) },
      }),
    },
    restartPolicy: restartPolicy && {
      ...some({ restartAttemptPeriod: 300, ignoredExitCodes: [] }),
      ...restartPolicy,
    },
  });
  const efsDefaults = {
    root_directory: "/",
    transit_encryption: "DISABLED",
    transit_encryption_port: 0,
    authorization_config: [{ iam: "DISABLED" }],
  };
  const volume = ({
    efs_volume_configuration: efs = [],
    docker_volume_configuration: docker = [],
    ...rest
  }) => ({
    ...some({ host_path: "", configure_at_launch: false }),
    ...rest,
    efs_volume_configuration: efs.map((each) => ({ ...some(efsDefaults), ...each })),
    docker_volume_configuration: docker.map((each) => ({
      ...some({ scope: "task", driver: "local", autoprovision: false, labels: {} }),
      ...each,
    })),
  });
  const platform =
    model.launch === "fargate" ? some({ cpu_architecture: "X86_64", operating_system_family: "LINUX" }) : {};
  return {
    ...some({
      network_mode: "bridge",
      enable_fault_injection: false,
      ipc_mode: "",
      requires_compatibilities: [],
      tags: {},
      skip_destroy: false,
    }),
    ...config,
    ...some({
      cpu: `${model.size[0] / 1024} vCPU`,
      memory: `${model.size[1] / 1024}GB`,
      task_role_arn: model.role ?? "",
      runtime_platform: [{ ...platform, ...config.runtime_platform?.[0] }],
    }),
    volume: shuffled(config.volume.map(volume)),
    container_definitions: JSON.stringify(
      inAnyCase(shuffled(JSON.parse(config.container_definitions).map(container))),
      null,
      2,
    ),
  };
}

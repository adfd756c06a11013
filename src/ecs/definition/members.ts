// The SDK's own description of a container would load the SDK at every start. The compiler holds this table to its types.
import type { ContainerDefinition } from "@aws-sdk/client-ecs";

/** As in hashicorp/aws, an "enum" that is "" is not sent, and an omitted "integer or 0" is sent as 0. */
export type Scalar = "string" | "enum" | "integer" | "integer or 0" | "boolean";
export type Kind = Scalar | "map" | readonly [element: Kind] | Members;

export interface Members {
  readonly [name: string]: Kind;
}

export const isListKind = (kind: Kind): kind is readonly [Kind] => Array.isArray(kind);

type KindOf<T> = [T] extends [string]
  ? string extends T
    ? "string"
    : "enum"
  : [T] extends [number]
    ? "integer" | "integer or 0"
    : [T] extends [boolean]
      ? "boolean"
      : [T] extends [(infer Element)[]]
        ? readonly [KindOf<Element>]
        : string extends keyof T
          ? "map"
          : { readonly [Name in Exclude<keyof T, "$unknown">]: KindOf<NonNullable<T[Name]>> };

const STRINGS = ["string"] as const;
const SECRETS = [{ name: "string", valueFrom: "string" }] as const;

export const CONTAINER = {
  command: STRINGS,
  cpu: "integer",
  credentialSpecs: STRINGS,
  dependsOn: [{ condition: "enum", containerName: "string" }],
  disableNetworking: "boolean",
  dnsSearchDomains: STRINGS,
  dnsServers: STRINGS,
  dockerLabels: "map",
  dockerSecurityOptions: STRINGS,
  entryPoint: STRINGS,
  environment: [{ name: "string", value: "string" }],
  environmentFiles: [{ type: "enum", value: "string" }],
  essential: "boolean",
  extraHosts: [{ hostname: "string", ipAddress: "string" }],
  firelensConfiguration: { options: "map", type: "enum" },
  healthCheck: {
    command: STRINGS,
    interval: "integer",
    retries: "integer",
    startPeriod: "integer",
    timeout: "integer",
  },
  hostname: "string",
  image: "string",
  interactive: "boolean",
  links: STRINGS,
  linuxParameters: {
    capabilities: { add: STRINGS, drop: STRINGS },
    devices: [{ containerPath: "string", hostPath: "string", permissions: ["enum"] }],
    initProcessEnabled: "boolean",
    maxSwap: "integer",
    sharedMemorySize: "integer",
    swappiness: "integer",
    tmpfs: [{ containerPath: "string", mountOptions: STRINGS, size: "integer or 0" }],
  },
  logConfiguration: { logDriver: "enum", options: "map", secretOptions: SECRETS },
  memory: "integer",
  memoryReservation: "integer",
  mountPoints: [{ containerPath: "string", readOnly: "boolean", sourceVolume: "string" }],
  name: "string",
  portMappings: [
    {
      appProtocol: "enum",
      containerPort: "integer",
      containerPortRange: "string",
      hostPort: "integer",
      name: "string",
      protocol: "enum",
    },
  ],
  privileged: "boolean",
  pseudoTerminal: "boolean",
  readonlyRootFilesystem: "boolean",
  repositoryCredentials: { credentialsParameter: "string" },
  resourceRequirements: [
    {
      sharingStrategy: { nvidiaMps: { maxComputePercent: "integer", memory: "integer" } },
      type: "enum",
      value: "string",
    },
  ],
  restartPolicy: { enabled: "boolean", ignoredExitCodes: ["integer"], restartAttemptPeriod: "integer" },
  secrets: SECRETS,
  startTimeout: "integer",
  stopTimeout: "integer",
  systemControls: [{ namespace: "string", value: "string" }],
  ulimits: [{ hardLimit: "integer or 0", name: "enum", softLimit: "integer or 0" }],
  user: "string",
  versionConsistency: "enum",
  volumesFrom: [{ readOnly: "boolean", sourceContainer: "string" }],
  workingDirectory: "string",
} satisfies KindOf<ContainerDefinition>;

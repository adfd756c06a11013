import assert from "node:assert/strict";
import { test } from "node:test";
import type * as Ecs from "@aws-sdk/client-ecs";
import { demoWorld, refuses } from "./support.ts";

type Container = Ecs.ContainerDefinition;
type Request = Ecs.RegisterTaskDefinitionRequest;

const app: Container = { name: "app", image: "nginx", memory: 128 };

function ec2(container: Container = {}, task: Partial<Request> = {}): Request {
  return { family: "api", containerDefinitions: [{ ...app, ...container }], ...task };
}

function fargate(container: Container = {}, task: Partial<Request> = {}): Request {
  const size = { cpu: "256", memory: "512" };
  return ec2(container, { requiresCompatibilities: ["FARGATE"], networkMode: "awsvpc", ...size, ...task });
}

const pair = (first: Container, second: Container, task: Partial<Request> = {}) =>
  ec2(
    {},
    {
      ...task,
      containerDefinitions: [
        { ...app, ...first },
        { ...app, name: "side", ...second },
      ],
    },
  );
const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, n) => make(n));

const role = { executionRoleArn: "execution" };
const awsvpc = { networkMode: "awsvpc" } as const;
const windows = { runtimePlatform: { operatingSystemFamily: "WINDOWS_SERVER_2022_CORE" } } as const;
const group = { "awslogs-group": "api", "awslogs-region": "us-east-1" };
const ecrImage = "123456789012.dkr.ecr.us-east-1.amazonaws.com/api:1";

const logs = (logDriver: Ecs.LogDriver, options = {}) => ({ logConfiguration: { logDriver, options } });
const ports = (...portMappings: Ecs.PortMapping[]) => ({ portMappings });
const secrets = (...references: string[]) => ({
  secrets: references.map((valueFrom) => ({ name: "A", valueFrom })),
});
const health = (settings: Partial<Ecs.HealthCheck>) => ({
  healthCheck: { command: ["CMD", "true"], ...settings },
});
const after = (condition: Ecs.ContainerCondition) => ({ dependsOn: [{ containerName: "side", condition }] });
const router = (user?: string): Container => ({ firelensConfiguration: { type: "fluentbit" }, user });
const efs = (settings: Partial<Ecs.EFSVolumeConfiguration>) => ({
  volumes: [{ name: "data", efsVolumeConfiguration: { fileSystemId: "fs-1", ...settings } }],
});

const refused: [Request, RegExp][] = [
  [ec2({}, { family: "a.b" }), /^Family contains invalid/],
  [ec2({}, { containerDefinitions: [] }), /^Container list cannot be empty/],
  [ec2({}, { containerDefinitions: times(11, (n) => ({ ...app, name: `c${n}` })) }), /^Too many containers/],
  [ec2({ name: undefined }), /^Container.name should not be null/],
  [ec2({ name: "a b" }), /^Container.name contains invalid/],
  [ec2({ image: "" }), /^Container.image should not be null/],
  [ec2({ image: "api:$TAG" }), /^Container.image contains invalid/],
  [ec2({ image: "api:1 " }), /^Container.image contains invalid/],
  [ec2({ repositoryCredentials: { credentialsParameter: "" } }, role), /credentials parameter/],
  [pair({}, { name: "app" }), /^Container names must be unique/],
  [ec2({ essential: false }), /doesn't have any essential container/],

  [ec2({ memory: undefined }), /^Invalid setting for container 'app'. At least one of 'memory'/],
  [fargate({ memory: undefined }, { cpu: undefined, memory: undefined }), /At least one of 'memory'/],
  [fargate({ memory: 0 }), /'memory' must be greater than 0/],
  [ec2({ memoryReservation: 129 }), /'memory' must be greater than or equal to 'memoryReservation'/],
  [ec2({ memory: 1025 }, { memory: "1 GB" }), /'app' is greater than for the task/],
  [pair({ cpu: 128 }, { cpu: 129 }, { cpu: "256" }), /^The sum of all container 'cpu'/],
  [ec2({}, { cpu: "127" }), /^Invalid 'cpu' setting for task/],
  [ec2({}, { cpu: "193 vCPU" }), /^Invalid 'cpu' setting for task/],
  [ec2({}, { memory: "512MB" }), /^Invalid 'memory' setting for task/],

  [fargate({}, { networkMode: undefined }), /^Fargate only supports network mode 'awsvpc'/],
  [fargate({}, { cpu: undefined }), /^Fargate requires that 'cpu' be defined/],
  [fargate({}, { memory: undefined }), /^Fargate requires that 'memory' be defined/],
  [fargate({}, { memory: "4 GB" }), /^No Fargate configuration .*: 256 CPU, 4096 memory\.$/],
  [fargate({}, { memory: "1536" }), /^No Fargate configuration/],
  [fargate({}, { cpu: "300" }), /^No Fargate configuration/],
  [fargate({}, { cpu: "8192", memory: "17 GB" }), /^No Fargate configuration/],
  [fargate({}, windows), /^No Fargate configuration/],
  [fargate({ image: ecrImage }), /execution role ARN to support ECR images/],
  [fargate(logs("awslogs", group)), /execution role ARN to support log driver awslogs/],
  [fargate(logs("awslogs", group), role), /to include awslogs-stream-prefix/],
  [fargate(logs("json-file")), /^json-file is not a valid log driver.*\[awslogs,splunk,awsfirelens\]$/],
  [fargate({ privileged: true }), /'privileged' setting be 'false'/],
  [fargate({ linuxParameters: { devices: [{ hostPath: "/dev/a" }] } }), /do not support devices/],
  [fargate({ linuxParameters: { sharedMemorySize: 64 } }), /do not support sharedMemorySize/],
  [fargate({ linuxParameters: { maxSwap: 0 } }), /do not support maxSwap/],
  [fargate({ linuxParameters: { swappiness: 0 } }), /do not support swappiness/],
  [fargate({ linuxParameters: { capabilities: { add: ["NET_ADMIN"] } } }), /^NET_ADMIN is not allowed/],
  [fargate({ dockerSecurityOptions: ["no-new-privileges"] }), /do not support dockerSecurityOptions/],
  [fargate({ resourceRequirements: [{ type: "GPU", value: "1" }] }), /do not support GPU/],
  [fargate({ stopTimeout: 121 }), /stop timeout/],
  [fargate({}, { ipcMode: "task" }), /do not support ipcMode/],
  [fargate({}, { pidMode: "host" }), /do not support pidMode 'host'/],
  [fargate({}, { placementConstraints: [{ type: "memberOf" }] }), /do not support constraints/],
  [fargate({}, { volumes: [{ name: "a", host: { sourcePath: "/a" } }] }), /do not support sourcePath/],
  [fargate({}, { volumes: [{ name: "a", dockerVolumeConfiguration: {} }] }), /do not support dockerVolume/],

  [ec2(logs("awslogs")), /^Log driver awslogs requires options: awslogs-region, awslogs-group$/],
  [ec2(logs("awslogs", { "awslogs-group": "api" })), /requires options: awslogs-region$/],
  [ec2(logs("awsfirelens")), /firelens configuration object must be configured/],
  [ec2(router()), /at least one container has to be configured with the awsfirelens/],
  [ec2(logs("splunk", { "splunk-url": "https://splunk.example" })), /requires options: splunk-token$/],

  [
    ec2(ports({ containerPort: 80, hostPort: 81 }), { networkMode: "host" }),
    /^When networkMode=host, .* match/,
  ],
  [fargate(ports({ containerPort: 80, hostPort: 81 })), /^When networkMode=awsvpc, .* match/],
  [ec2(ports({ containerPort: 80 }), { networkMode: "none" }), /networkMode=none/],
  [ec2(ports({ containerPort: 65_536 })), /^Invalid 'containerPort'/],
  [ec2(ports({ containerPort: 80, hostPort: 65_536 })), /^Invalid 'hostPort'/],
  [ec2(ports({ containerPort: 80, name: "Http" })), /^Invalid port mapping name/],
  [ec2(ports({ containerPort: 80, name: "-a" })), /^Invalid port mapping name/],
  [pair(ports({ containerPort: 80, name: "a" }), ports({ containerPort: 81, name: "a" })), /is already used/],
  [ec2(ports({ containerPortRange: "80-90", hostPort: 80 })), /both single port and port range/],
  [ec2(ports({ containerPortRange: "90-80" })), /^Invalid 'containerPortRange'/],
  [ec2(ports({ containerPortRange: "80-90" }, { containerPortRange: "90-99" })), /^TCP container port '90'/],
  [
    pair(ports({ containerPortRange: "80-90" }), ports({ containerPort: 85 }), awsvpc),
    /'85' is used multiple/,
  ],
  [ec2({ hostname: "a" }, awsvpc), /^hostname is not supported on container when networkMode=awsvpc\.$/],
  [ec2({ extraHosts: [{ hostname: "a", ipAddress: "10.0.0.1" }] }, awsvpc), /^Extra hosts are not/],
  [fargate({ dnsServers: ["10.0.0.2"] }), /^DNS servers are not/],
  [fargate({ disableNetworking: true }), /^Disable Networking is not/],
  [pair({ links: ["side"] }, {}, { networkMode: "host" }), /^Links are not supported/],
  [ec2({}, { proxyConfiguration: { containerName: "app" } }), /only supported in networkMode=awsvpc/],
  [fargate({}, { proxyConfiguration: { containerName: "envoy" } }), /^Proxy container \[envoy\] does not/],
  [fargate({}, { proxyConfiguration: { containerName: "app" } }), /^Ingress port not found/],
  [ec2({}, { ...awsvpc, requiresCompatibilities: ["EXTERNAL"] }), /^EXTERNAL does not support/],

  [ec2({ mountPoints: [{ sourceVolume: "data", containerPath: "/a" }] }), /^Unknown volume 'data'\.$/],
  [ec2({}, efs({ rootDirectory: "/a", authorizationConfig: { accessPointId: "fsap-1" } })), /access point/],
  [ec2({}, efs({ authorizationConfig: { iam: "ENABLED" } })), /^EFS IAM authorization requires/],
  [ec2({}, efs({ authorizationConfig: { accessPointId: "fsap-1" } })), /^EFS access points require/],
  [ec2({}, efs({ transitEncryptionPort: 2999 })), /^TransitEncryptionPort requires/],
  [ec2({}, { requiresCompatibilities: ["EC2"], ephemeralStorage: { sizeInGiB: 21 } }), /EC2 launch type/],
  [fargate({}, { ephemeralStorage: { sizeInGiB: 20 } }), /between 21 and 200/],

  [ec2(after("START")), /^Cannot depend on container 'side'/],
  [pair(after("SUCCESS"), {}), /cannot be an essential container/],
  [pair(after("COMPLETE"), {}), /cannot be an essential container/],
  [pair(after("HEALTHY"), {}), /must have health check configured/],
  [pair({}, after("START")), /contains a cycle/],
  [pair(after("START"), { dependsOn: [{ containerName: "app", condition: "START" }] }), /contains a cycle/],
  [ec2({ startTimeout: 1 }), /start timeout on container 'app' must be at least 2/],
  [ec2({ stopTimeout: 0 }), /stop timeout on container 'app' must be at least 2/],
  [ec2(health({ timeout: 61 })), /^Health check timeout must be less .* value 60/],
  [ec2(health({ interval: 4 })), /^Health check interval must be greater .* value 5/],
  [ec2(health({ retries: 0 })), /^Health check retries/],
  [ec2(health({ startPeriod: 301 })), /^Health check startPeriod/],
  [ec2({ restartPolicy: { enabled: true, restartAttemptPeriod: 59 } }), /between 60 and 1800/],

  [ec2(secrets("/a")), /must also specify a value for 'executionRoleArn'/],
  [
    ec2({ ...secrets("/a"), environment: [{ name: "A", value: "" }] }, role),
    /not shared with .* such as 'A'/,
  ],
  [ec2(secrets("/a", "/b"), role), /^Duplicate secret names found: A\./],
  [
    ec2(secrets("db:password::"), role),
    /^The Systems Manager parameter name specified for secret A is invalid/,
  ],
  [ec2({ environment: [{ name: " ", value: "a" }] }), /name cannot be null or blank/],
  [ec2({ environmentFiles: times(11, (n) => ({ type: "s3", value: `${n}.env` })) }), /environment files/],
  [ec2({}, { placementConstraints: times(11, () => ({ type: "memberOf" })) }), /at most 10 placement/],
  [ec2({}, { tags: [] }), /^Tags can not be empty\.$/],
  [ec2({}, { tags: [{ key: "a" }] }), /^Tag value can not be null/],
];

const accepted: Request[] = [
  ec2({ memoryReservation: 128 }),
  ec2({ memory: undefined, memoryReservation: 64 }),
  pair({ cpu: 128 }, { cpu: 128 }, { cpu: "256", memory: "128" }),
  ec2({ image: ecrImage, ...logs("awslogs", group) }, { taskRoleArn: "short-name" }),
  ec2({ environment: times(2, (n) => ({ name: "A", value: String(n).repeat(40_000) })) }),
  ec2(secrets("/a/b:3"), role),
  ec2(secrets("arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf:password::"), role),
  ec2(health({ interval: 5, timeout: 60, retries: 10, startPeriod: 0 })),
  ec2(
    {},
    efs({ transitEncryption: "ENABLED", authorizationConfig: { accessPointId: "fsap-1", iam: "ENABLED" } }),
  ),
  pair({ ...after("SUCCESS"), links: ["side"] }, { essential: false }),
  pair({ ...after("HEALTHY"), ...logs("awsfirelens") }, { ...health({}), ...router("1000:1000") }),
  ec2({ startTimeout: 2, stopTimeout: 2 }, { tags: [{ key: "a", value: "" }] }),
  ec2(
    { logConfiguration: { logDriver: "splunk", secretOptions: [{ name: "splunk-token", valueFrom: "/a" }] } },
    role,
  ),
  ec2(ports({ containerPortRange: "80-90" }, { containerPortRange: "80-90", protocol: "udp" })),
  pair(ports({ containerPortRange: "80-90" }), ports({ containerPortRange: "80-90" })),
  fargate({ privileged: false, links: [], dnsServers: [], extraHosts: [], dockerSecurityOptions: [] }),
  fargate({
    linuxParameters: { tmpfs: [{ containerPath: "/a", size: 1 }], capabilities: { add: ["SYS_PTRACE"] } },
  }),
  fargate(
    { memory: undefined },
    { pidMode: "task", volumes: [{ name: "a" }], ephemeralStorage: { sizeInGiB: 200 } },
  ),
  fargate({}, { ...windows, cpu: "1 vCPU", memory: "2 GB" }),
  fargate({}, { cpu: "4096", memory: "30720" }),
  fargate({}, { cpu: "32768", memory: "249856" }),
  fargate({}, { cpu: "65536", memory: "1024" }),
];

test("a definition that ECS refuses gets its error, and uses up no revision", async (t) => {
  const { sim } = await demoWorld(t);
  for (const [request, message] of refused)
    refuses(() => sim.call("RegisterTaskDefinition", request), message, "ClientException");
  refuses(
    () => sim.call("RegisterTaskDefinition", ec2({}, { tags: [{ key: "aws:a", value: "" }] })),
    /reserved/,
  );
  const driverless = ec2({ logConfiguration: { logDriver: undefined } });
  refuses(() => sim.call("RegisterTaskDefinition", driverless), /logDriver can not be null/);
  assert.equal(sim.call("RegisterTaskDefinition", ec2()).taskDefinition?.revision, 1);
});

test("a definition at a limit is accepted, as is one that ECS is not known to refuse", async (t) => {
  const { sim } = await demoWorld(t);
  for (const [index, request] of accepted.entries())
    assert.equal(sim.call("RegisterTaskDefinition", request).taskDefinition?.revision, index + 1);
});

test("a definition that does not require Fargate runs there only if it meets Fargate's rules", async (t) => {
  const { sim, create } = await demoWorld(t);
  for (const privileged of [true, false])
    sim.call("RegisterTaskDefinition", fargate({ privileged }, { requiresCompatibilities: undefined }));
  refuses(() => create({ taskDefinition: "api:1" }), /does not support launch_type FARGATE/);
  assert.equal(create({ taskDefinition: "api:2" }).launchType, "FARGATE");
});

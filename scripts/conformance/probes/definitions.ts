import type { ContainerDefinition, RegisterTaskDefinitionRequest } from "@aws-sdk/client-ecs";
import type { Lab } from "../lab.ts";
import { anyOrder, including, not, oneOf } from "../pattern.ts";
import { assumed, captured, documented, observed, type Probe } from "../probe.ts";
import { FARGATE, IMAGES } from "../site/definitions.ts";
import { roleArn } from "../site/roles.ts";

type Task = Partial<RegisterTaskDefinitionRequest>;

const containerReads = (sent: ContainerDefinition, read: object, task?: Task) => async (lab: Lab) =>
  lab.check(await lab.definition(await lab.register(sent, task)), { containerDefinitions: [read] });

const taskReads = (sent: Task, read: object) => async (lab: Lab) =>
  lab.check(await lab.definition(await lab.register({}, sent)), read);

const refused = (container: ContainerDefinition, task: Task, message: RegExp) => (lab: Lab) =>
  lab.refuses(lab.register(container, task), message, "ClientException");

const named = (name: string) => ({ name, image: IMAGES.first, memory: 400 });
const waiting = (name: string, containerName: string): ContainerDefinition => ({
  ...named(name),
  dependsOn: [{ containerName, condition: "START" }],
});
const router = { ...named("router"), firelensConfiguration: { type: "fluentbit" } } as const;
const routerReads = (sent: ContainerDefinition, read: object) =>
  taskReads(
    {
      containerDefinitions: [
        { ...named("app"), logConfiguration: { logDriver: "awsfirelens" } },
        { ...router, ...sent },
      ],
    },
    { containerDefinitions: including({ name: "router", ...read }) },
  );
const variable = (name: string, value = "1") => ({ name, value });
const port = { portMappings: [{ containerPort: 80 }] };
const team = { key: "Team", value: "web" };

async function deregistered(lab: Lab): Promise<string> {
  const taskDefinition = await lab.register();
  await lab.aws.ecs.deregisterTaskDefinition({ taskDefinition });
  await lab.until(() => lab.definition(taskDefinition), { status: "INACTIVE" }, 2);
  return taskDefinition;
}

const tagsOf = (lab: Lab, taskDefinition: string) => () =>
  lab.aws.ecs.describeTaskDefinition({ taskDefinition, include: ["TAGS"] });

export const definitions: readonly Probe[] = [
  observed(
    "container-defaults",
    "A container gains `cpu: 0`, `essential: true` and five empty lists.",
    containerReads(
      {},
      {
        cpu: 0,
        essential: true,
        environment: [],
        portMappings: [],
        mountPoints: [],
        volumesFrom: [],
        systemControls: [],
      },
    ),
  ),
  observed(
    "awsvpc-port",
    "Under `awsvpc` a port gains the protocol `tcp` and an equal `hostPort`.",
    containerReads(port, { portMappings: [{ hostPort: 80, protocol: "tcp" }] }, FARGATE),
  ),
  observed(
    "bridge-port",
    "Under `bridge` an omitted `hostPort` reads 0.",
    containerReads(port, { portMappings: [{ hostPort: 0 }] }, { networkMode: "bridge" }),
  ),
  assumed(
    "host-port",
    "Under `host` an omitted `hostPort` reads as the container's port.",
    containerReads(port, { portMappings: [{ hostPort: 80 }] }, { networkMode: "host" }),
  ),
  observed(
    "health-check-defaults",
    "A health check gains an interval of 30, a timeout of 5 and 3 retries, but no start period.",
    containerReads(
      { healthCheck: { command: ["CMD", "true"] } },
      { healthCheck: { interval: 30, timeout: 5, retries: 3, startPeriod: undefined } },
    ),
  ),
  observed(
    "variable-without-value",
    "A variable without a value is dropped, and one with an empty value is kept.",
    containerReads({ environment: [{ name: "A" }, variable("B", "")] }, { environment: [variable("B", "")] }),
  ),
  assumed(
    "variable-twice",
    "A variable that is sent twice is accepted, and both entries read back.",
    containerReads(
      { environment: [variable("A", "1"), variable("A", "2")] },
      { environment: anyOrder(variable("A", "1"), variable("A", "2")) },
    ),
  ),
  observed("firelens-user", 'A FireLens container gains the user "0".', routerReads({}, { user: "0" })),
  documented(
    "firelens-not-root",
    "A FireLens container may have another user.",
    routerReads({ user: "1000" }, { user: "1000" }),
  ),
  observed(
    "capabilities-drop",
    "Capabilities with only `drop` gain an empty `add`.",
    containerReads(
      { linuxParameters: { capabilities: { drop: ["ALL"] } } },
      { linuxParameters: { capabilities: { add: [] } } },
    ),
  ),
  assumed(
    "capabilities-add",
    "Capabilities with only `add` gain an empty `drop`.",
    containerReads(
      { linuxParameters: { capabilities: { add: ["SYS_PTRACE"] } } },
      { linuxParameters: { capabilities: { drop: [] } } },
    ),
  ),
  assumed(
    "left-absent",
    "`versionConsistency`, a restart policy's members and omitted flags stay absent.",
    containerReads(
      { restartPolicy: { enabled: true } },
      {
        versionConsistency: undefined,
        restartPolicy: { restartAttemptPeriod: undefined, ignoredExitCodes: undefined },
        privileged: undefined,
        readonlyRootFilesystem: undefined,
      },
    ),
  ),
  assumed(
    "explicit-empty",
    "An explicit `[]` or `false` reads back.",
    containerReads({ dnsServers: [], privileged: false }, { dnsServers: [], privileged: false }),
  ),
  observed(
    "image-as-sent",
    "An image's short name is not expanded.",
    containerReads({ image: "busybox" }, { image: "busybox" }),
  ),
  assumed("list-order", "Containers, ports and DNS servers read back in the order sent.", async (lab) => {
    const portMappings = [{ containerPort: 90 }, { containerPort: 80 }];
    const containerDefinitions = [
      { ...named("b"), portMappings, dnsServers: ["10.0.0.9", "10.0.0.2"] },
      named("a"),
    ];
    await taskReads({ containerDefinitions }, { containerDefinitions })(lab);
  }),
  observed(
    "compatibilities-order",
    "`requiresCompatibilities` reads back sorted.",
    taskReads(
      { ...FARGATE, requiresCompatibilities: ["FARGATE", "EC2"] },
      { requiresCompatibilities: ["EC2", "FARGATE"] },
    ),
  ),
  documented(
    "size-units",
    "A size in vCPU or GB reads back in CPU units and MiB.",
    taskReads({ ...FARGATE, cpu: "1 vCPU", memory: "2GB" }, { cpu: "1024", memory: "2048" }),
  ),
  observed(
    "task-left-absent",
    "An omitted network mode, runtime platform or list of required compatibilities stays absent.",
    taskReads({}, { networkMode: undefined, runtimePlatform: undefined, requiresCompatibilities: undefined }),
  ),
  observed(
    "bare-volume",
    "A volume with only a name gains an empty `host`.",
    taskReads({ volumes: [{ name: "data" }] }, { volumes: [{ host: { sourcePath: undefined } }] }),
  ),
  assumed(
    "docker-volume",
    "A Docker volume gains the scope `task` and the driver `local`.",
    taskReads(
      { volumes: [{ name: "data", dockerVolumeConfiguration: {} }] },
      { volumes: [{ dockerVolumeConfiguration: { scope: "task", driver: "local" } }] },
    ),
  ),
  assumed(
    "efs-volume",
    "An EFS volume gains the root directory `/`, but no encryption or IAM setting.",
    taskReads(
      { volumes: [{ name: "data", efsVolumeConfiguration: { fileSystemId: "fs-00000000" } }] },
      {
        volumes: [
          {
            efsVolumeConfiguration: {
              rootDirectory: "/",
              transitEncryption: undefined,
              authorizationConfig: undefined,
            },
          },
        ],
      },
    ),
  ),
  assumed("proxy-type", "A proxy configuration gains the type `APPMESH`.", async (lab) => {
    const settings = {
      IgnoredUID: "1337",
      AppPorts: "80",
      ProxyIngressPort: "15000",
      ProxyEgressPort: "15001",
    };
    const properties = Object.entries(settings).map(([name, value]) => ({ name, value }));
    const proxyConfiguration = { containerName: "app", properties };
    await taskReads({ ...FARGATE, proxyConfiguration }, { proxyConfiguration: { type: "APPMESH" } })(lab);
  }),
  assumed(
    "memory-sum",
    "Containers whose memory adds up to more than the task's are accepted.",
    taskReads({ memory: "512", containerDefinitions: [named("a"), named("b")] }, { memory: "512" }),
  ),
  assumed(
    "role-short-name",
    "A role's short name is accepted, and reads back as sent or as its ARN.",
    async (lab) => {
      const taskRoleArn = `${lab.site.run}-execution`;
      await taskReads(
        { taskRoleArn },
        { taskRoleArn: oneOf(taskRoleArn, roleArn(lab.site, "execution")) },
      )(lab);
    },
  ),
  assumed("secret-not-checked", "A secret that does not exist is accepted.", async (lab) => {
    const secrets = [{ name: "KEY", valueFrom: `/${lab.name}` }];
    await containerReads({ secrets }, { secrets }, { executionRoleArn: roleArn(lab.site, "execution") })(lab);
  }),
  observed(
    "secret-needs-role",
    "A secret without an execution role is refused.",
    refused(
      { secrets: [{ name: "KEY", valueFrom: "/key" }] },
      {},
      /must also specify a value for 'executionRoleArn'/,
    ),
  ),
  observed(
    "fargate-size",
    "A size that Fargate does not offer is refused.",
    refused({}, { ...FARGATE, memory: "4096" }, /No Fargate configuration exists for given values/),
  ),
  observed(
    "fargate-network-mode",
    "Fargate without `awsvpc` is refused.",
    refused({}, { ...FARGATE, networkMode: undefined }, /Fargate only supports network mode/),
  ),
  captured(
    "dependency-cycle",
    "Containers that wait for each other, or one that waits for itself, are refused.",
    async (lab) => {
      await refused({}, { containerDefinitions: [waiting("a", "b"), waiting("b", "a")] }, /./)(lab);
      await refused({}, { containerDefinitions: [waiting("a", "a")] }, /./)(lab);
    },
  ),
  captured("short-timeouts", "A `startTimeout` or `stopTimeout` below 2 is refused.", async (lab) => {
    await refused({ startTimeout: 1 }, {}, /at least 2/)(lab);
    await refused({ stopTimeout: 1 }, {}, /at least 2/)(lab);
  }),
  captured("tag-without-value", "A tag without a value is refused.", (lab) =>
    refused({}, { tags: [...lab.tags, { key: "Team" }] }, /./)(lab),
  ),
  observed("zero-memory", "A container's `memory` of 0 is refused.", refused({ memory: 0 }, FARGATE, /./)),
  observed("image-characters", "An image with `$` or a space in it is refused.", async (lab) => {
    for (const image of ["busybox:$TAG", "busy box"]) await refused({ image }, {}, /./)(lab);
  }),
  observed("empty-credentials", "An empty `credentialsParameter` is refused.", (lab) =>
    refused(
      { repositoryCredentials: { credentialsParameter: "" } },
      { executionRoleArn: roleArn(lab.site, "execution") },
      /./,
    )(lab),
  ),
  observed(
    "splunk-token",
    "The `splunk` log driver without a token is refused.",
    refused(
      { logConfiguration: { logDriver: "splunk", options: { "splunk-url": "https://splunk.example" } } },
      {},
      /./,
    ),
  ),
  observed(
    "idle-router",
    "A FireLens container that no container logs to is refused.",
    refused(router, {}, /awsfirelens log driver/),
  ),
  observed(
    "ranges-overlap",
    "Port ranges that overlap are refused.",
    refused(
      { portMappings: [{ containerPortRange: "8080-8090" }, { containerPortRange: "8085-8095" }] },
      FARGATE,
      /used multiple times/,
    ),
  ),
  observed(
    "proxy-properties",
    "A proxy configuration without properties is refused.",
    refused({}, { ...FARGATE, proxyConfiguration: { containerName: "app" } }, /./),
  ),
  documented(
    "fargate-swappiness",
    "Fargate refuses `swappiness`.",
    refused({ linuxParameters: { swappiness: 10 } }, FARGATE, /./),
  ),
  documented(
    "access-point-encryption",
    "An EFS access point without transit encryption is refused.",
    (lab) => {
      const efsVolumeConfiguration = {
        fileSystemId: "fs-00000000",
        authorizationConfig: { accessPointId: "fsap-00000000" },
      };
      return refused({}, { volumes: [{ name: "data", efsVolumeConfiguration }] }, /./)(lab);
    },
  ),
  observed(
    "first-fault",
    "A container without memory is reported before a Fargate task without a size.",
    refused(
      { memory: undefined },
      { ...FARGATE, cpu: undefined, memory: undefined },
      /'memory' or 'memoryReservation'/,
    ),
  ),
  observed("refusal-uses-no-revision", "A refused registration uses up no revision number.", async (lab) => {
    await refused({ essential: false }, {}, /essential container/)(lab);
    lab.check(await lab.register(), /:1$/);
  }),
  observed("equal-content", "Equal content makes a new revision.", async (lab) => {
    lab.check([await lab.register(), await lab.register()], [/:1$/, /:2$/]);
  }),
  assumed(
    "family-at-once",
    "A family resolves to a new revision as soon as that is registered.",
    async (lab) => {
      await lab.register();
      await lab.register();
      lab.check(await lab.definition(lab.name), { revision: 2 });
    },
  ),
  documented("latest-active", "A family resolves to its latest `ACTIVE` revision.", async (lab) => {
    await lab.register();
    await deregistered(lab);
    await lab.eventually(() => lab.definition(lab.name), { revision: 1 });
  }),
  observed("unknown-revision", "Describing a revision that never was is a `ClientException`.", (lab) =>
    lab.refuses(lab.definition(`${lab.name}:1`), /Unable to describe task definition/, "ClientException"),
  ),
  assumed(
    "no-active-revision",
    "A family with no `ACTIVE` revision is refused in the same words.",
    async (lab) => {
      await deregistered(lab);
      await lab.refuses(lab.definition(lab.name), /Unable to describe task definition/, "ClientException");
    },
  ),
  observed(
    "delete-active",
    "Deleting an `ACTIVE` revision is a failure in the reply, not an error.",
    async (lab) => {
      const reply = await lab.aws.ecs.deleteTaskDefinitions({ taskDefinitions: [await lab.register()] });
      lab.check(reply, { failures: [{ reason: /ACTIVE status/ }] });
    },
  ),
  documented("number-not-reused", "A deleted revision's number is not used again.", async (lab) => {
    const reply = await lab.aws.ecs.deleteTaskDefinitions({ taskDefinitions: [await deregistered(lab)] });
    lab.check(reply, { taskDefinitions: [{ status: "DELETE_IN_PROGRESS" }] });
    lab.check(await lab.register(), /:2$/);
  }),
  documented(
    "tags-not-inherited",
    "A revision has its own tags, and not those of the one before.",
    async (lab) => {
      const first = await lab.register({}, { tags: [...lab.tags, team] });
      await lab.eventually(tagsOf(lab, first), { tags: including(team) });
      await lab.eventually(tagsOf(lab, await lab.register()), { tags: not(including(team)) });
    },
  ),
  assumed(
    "tags-when-deregistered",
    "A deregistered revision keeps its tags, and takes more.",
    async (lab) => {
      const resourceArn = await deregistered(lab);
      await lab.eventually(tagsOf(lab, resourceArn), { tags: including(...lab.tags) });
      await lab.aws.ecs.tagResource({ resourceArn, tags: [team] });
      await lab.eventually(tagsOf(lab, resourceArn), { tags: including(team) });
    },
  ),
  assumed("tags-need-revision", "Tagging an ARN without a revision is refused.", async (lab) => {
    const resourceArn = (await lab.register()).replace(/:\d+$/, "");
    await lab.refuses(lab.aws.ecs.tagResource({ resourceArn, tags: [team] }), /./);
  }),
];

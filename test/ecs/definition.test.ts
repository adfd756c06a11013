import assert from "node:assert/strict";
import { test } from "node:test";
import { type Definition, definitionOf } from "../../src/ecs/definition/definition.ts";
import { describeChanges } from "../../src/ecs/definition/differences.ts";
import {
  isReplyTo,
  isSameDefinition,
  normalDefinition,
  withoutOverriddenVariables,
} from "../../src/ecs/definition/normalize.ts";
import { withoutParameterNames } from "../../src/ecs/definition/secrecy.ts";

const task = (members: object, container: object = {}): Definition => ({
  family: "web",
  containerDefinitions: [{ name: "app", image: "web:1", ...container }],
  ...members,
});
const app = (container: object, members: object = {}) => task(members, container);
const volume = (members: object) => task({ volumes: [{ name: "data", ...members }] });
const port = (mapping: object, networkMode?: string) =>
  app({ portMappings: [{ containerPort: 80, ...mapping }] }, { networkMode });
const variables = (...pairs: [string, (string | null)?][]) =>
  app({ environment: pairs.map(([name, value]) => ({ name, value })) });

const ROLE = "arn:aws:iam::123456789012:role/apps/web";
const FIRELENS = { firelensConfiguration: { type: "fluentbit" } };
const CHECK = { command: ["CMD", "true"] };
const LINUX = { runtimePlatform: { operatingSystemFamily: "LINUX", cpuArchitecture: "X86_64" } };
const WINDOWS = { runtimePlatform: { operatingSystemFamily: "WINDOWS_SERVER_2022_CORE" } };
const CONTROLS = ["1", "2"].map((value) => ({ namespace: "net.core.somaxconn", value }));
const LIMITS = [1, 2].map((softLimit) => ({ name: "nofile", softLimit, hardLimit: 2 }));
const ON_FARGATE = { requiresCompatibilities: ["FARGATE"] };

const SAME: Record<string, [Definition, Definition]> = {
  "a container's defaults": [app({}), app({ cpu: 0, essential: true, versionConsistency: "enabled" })],
  "empty values": [app({}), app({ environment: [], dockerLabels: {}, links: null, user: "" })],
  "flags that are off": [app({}), app({ privileged: false, linuxParameters: { initProcessEnabled: false } })],
  "an awsvpc port": [port({}, "awsvpc"), port({ hostPort: 80, protocol: "tcp" }, "awsvpc")],
  "a host port": [port({ hostPort: 0 }, "host"), port({ hostPort: 80 }, "host")],
  "a bridge port": [port({}), port({ hostPort: 0 }, "bridge")],
  "a protocol that ECS reads as tcp": [port({ protocol: "UDP" }), port({ protocol: "tcp" })],
  "a health check's defaults": [
    app({ healthCheck: CHECK }),
    app({ healthCheck: { ...CHECK, interval: 30, timeout: 5, retries: 3, startPeriod: 0 } }),
  ],
  "variables without a value": [variables(["A"], ["B", null], ["C", ""]), variables(["C", ""])],
  "shuffled variables": [variables(["A", "1"], ["B", "2"]), variables(["B", "2"], ["A", "1"])],
  "FireLens's user": [app(FIRELENS), app({ ...FIRELENS, user: "0" })],
  capabilities: [
    app({ linuxParameters: { capabilities: { drop: ["MKNOD", "CHOWN"] } } }),
    app({ linuxParameters: { capabilities: { add: [], drop: ["CHOWN", "MKNOD"] }, devices: [] } }),
  ],
  "a restart policy's defaults": [
    app({ restartPolicy: { enabled: true } }),
    app({ restartPolicy: { enabled: true, restartAttemptPeriod: 300, ignoredExitCodes: [] } }),
  ],
  "sizes with units": [task({ cpu: ".25 vcpu", memory: "2GB" }), task({ cpu: "256", memory: "2048" })],
  "a role's name": [task({ taskRoleArn: "web" }), task({ taskRoleArn: ROLE })],
  "Fargate's platform": [task(ON_FARGATE), task({ ...ON_FARGATE, ...LINUX, enableFaultInjection: false })],
  "a bind mount": [volume({}), volume({ host: {}, configuredAtLaunch: false })],
  "a volume that is declared twice": [
    volume({}),
    task({ volumes: [{ name: "data" }, { name: "data", host: {} }] }),
  ],
  "a Docker volume": [
    volume({ dockerVolumeConfiguration: {} }),
    volume({ dockerVolumeConfiguration: { scope: "task", driver: "local", autoprovision: false } }),
  ],
  "an EFS volume": [
    volume({ efsVolumeConfiguration: { fileSystemId: "fs-1", transitEncryptionPort: 0 } }),
    volume({
      efsVolumeConfiguration: {
        fileSystemId: "fs-1",
        rootDirectory: "/",
        transitEncryption: "DISABLED",
        authorizationConfig: { iam: "DISABLED" },
      },
    }),
  ],
  "the order of containers": [
    task({ containerDefinitions: [{ name: "a" }, { name: "b" }] }),
    task({ containerDefinitions: [{ name: "b" }, { name: "a" }] }),
  ],
};

const DIFFERENT: Record<string, [Definition, Definition]> = {
  "a reordered command": [app({ command: ["a", "b"] }), app({ command: ["b", "a"] })],
  "an empty argument": [app({ command: [""] }), app({})],
  "reordered name servers": [app({ dnsServers: ["a", "b"] }), app({ dnsServers: ["b", "a"] })],
  "a swappiness of 0": [app({ linuxParameters: { swappiness: 0 } }), app({})],
  "a stop timeout of 0": [app({ stopTimeout: 0 }), app({})],
  "the agent's usual stop timeout": [app({ stopTimeout: 30 }), app({})],
  "an empty variable": [variables(["A", ""]), variables()],
  "a variable that is set again": [variables(["A", "1"], ["A", "2"]), variables(["A", "1"])],
  "two values of a kernel setting in another order": [
    app({ systemControls: CONTROLS }),
    app({ systemControls: CONTROLS.toReversed() }),
  ],
  "two limits of one name in another order": [
    app({ ulimits: LIMITS }),
    app({ ulimits: LIMITS.toReversed() }),
  ],
  "an empty label": [app({ dockerLabels: { a: "" } }), app({})],
  "a fixed port on a bridge": [port({ hostPort: 80 }), port({})],
  udp: [port({ protocol: "udp" }), port({})],
  "root without FireLens": [app({ user: "0" }), app({})],
  "an inessential container": [app({ essential: false }), app({})],
  "an image as Docker would expand it": [app({ image: "nginx" }), app({ image: "nginx:latest" })],
  "a role at another path": [task({ taskRoleArn: ROLE }), task({ taskRoleArn: ROLE.replace("apps/", "") })],
  "a platform on EC2": [task(LINUX), task({})],
  "a bridge on Windows": [task({ ...WINDOWS, networkMode: "bridge" }), task(WINDOWS)],
  "a Docker volume and a bind mount": [volume({ dockerVolumeConfiguration: {} }), volume({})],
  "a member of the future": [app({ later: { enabled: false } }), app({})],
};

for (const [cases, isSame] of [
  [SAME, true],
  [DIFFERENT, false],
] as const) {
  for (const [name, [a, b]] of Object.entries(cases)) {
    test(`${isSame ? "no change" : "a change"}: ${name}`, () => {
      assert.deepEqual([isSameDefinition(a, b), isSameDefinition(b, a)], [isSame, isSame]);
      assert.equal(describeChanges(a, b).length === 0, isSame);
      assert.deepEqual(normalDefinition(normalDefinition(b)), normalDefinition(b));
    });
  }
}

test("changes are named, and only an image or a size is quoted", () => {
  const before = task({
    cpu: "256",
    containerDefinitions: [
      { name: "old" },
      {
        name: "app",
        image: "a",
        command: ["--token=one"],
        environment: [
          { name: "DB_PASSWORD", value: "one" },
          { name: "KEY", value: "one" },
        ],
      },
    ],
  });
  const after = task({
    cpu: "0.5 vCPU",
    volumes: [{ name: "data" }],
    containerDefinitions: [
      { name: "side\u001bcar" },
      {
        name: "app",
        image: "b",
        memory: 512,
        command: ["--token=two"],
        environment: [{ name: "DB_PASSWORD", value: "two" }],
        secrets: [{ name: "KEY", valueFrom: "two" }],
        dockerLabels: { team: "two" },
      },
    ],
  });
  assert.deepEqual(describeChanges(before, after), [
    "app: command changes",
    "app: image changes from a to b",
    "app: memory changes from unset to 512",
    "app: DB_PASSWORD changes",
    "app: KEY changes",
    "app: the label team is added",
    "old: the container is removed",
    "sidecar: the container is added",
    "the task's cpu changes from 256 to 512",
    "the volume data is added",
  ]);
});

test("of a variable that is written twice, the last one with a value counts", () => {
  const written = variables(["A", "1"], ["B", "1"], ["A", "2"], ["A"]);
  assert.ok(isSameDefinition(withoutOverriddenVariables(written), variables(["B", "1"], ["A", "2"])));
});

test("a change is named without a value that was written into the name", () => {
  const after = app({ environment: [{ name: "A=hunter2", value: "" }], dockerLabels: { "b hunter2": "" } });
  assert.deepEqual(describeChanges(app({}), after), ["app: A=… is added", "app: the label b … is added"]);
});

test("a stop reason names a parameter only where the definition gives its ARN", () => {
  const arn = "arn:aws:ssm:us-east-1:123456789012:parameter/prod/db";
  const containers = [{ secrets: [arn, "hunter2"].map((valueFrom) => ({ name: "A", valueFrom })) }];
  const denied = (resource: string) => `not authorized on resource: ${resource} because no policy allows it`;
  const reasons = {
    [`invalid ssm parameters: hunter2,/prod/db,${arn}`]: `invalid ssm parameters: (hidden),/prod/db,${arn}`,
    "in us-east-1: invalid parameters: /hunter2, hunter3":
      "in us-east-1: invalid parameters: (hidden), (hidden)",
    [denied(arn.replace("prod/db", "hunter2"))]: denied(arn.replace("prod/db", "(hidden)")),
    [denied(arn)]: denied(arn),
  };
  for (const [reason, shown] of Object.entries(reasons))
    assert.equal(withoutParameterNames(reason, containers), shown);
});

test("a reply may lack a swappiness, but only one that has no maxSwap", () => {
  const linux = (linuxParameters: object) => app({ linuxParameters });
  assert.equal(isReplyTo(linux({ swappiness: 0 }), linux({})), true);
  assert.equal(isReplyTo(linux({ swappiness: 0 }), linux({ swappiness: 0 })), true);
  assert.equal(isReplyTo(linux({ swappiness: 0 }), linux({ swappiness: 1 })), false);
  assert.equal(isReplyTo(linux({ swappiness: 0, maxSwap: 0 }), linux({ maxSwap: 0 })), false);
});

test("a copy has nothing that ECS added, and all else", () => {
  const kept = { trustedExecutionConfiguration: { isolationMode: "any" }, later: 1 };
  const range = { containerPortRange: "80-90" };
  const described = {
    ...app({ portMappings: [{ ...range, hostPort: 0 }] }, kept),
    taskDefinitionArn: "arn",
    revision: 3,
    status: "INACTIVE" as const,
    previousStatus: "ACTIVE",
    compatibilities: [],
    requiresAttributes: [],
    registeredAt: new Date(),
    registeredBy: "someone",
    deregisteredAt: new Date(),
    deleteRequestedAt: new Date(),
  };
  assert.deepEqual(definitionOf(described), app({ portMappings: [range] }, kept));
});

// Each refusal is held to the simulator: what the plan stops, ECS refuses too.
import assert from "node:assert/strict";
import { definitionIn } from "../../../src/resources/task-definition/fields/values.ts";
import { TASK_DEFINITION_SCHEMA } from "../../../src/resources/task-definition/schema.ts";
import { conform } from "../../../src/terraform/stored.ts";
import { UNKNOWN } from "../../../src/terraform/value.ts";
import type { Config } from "../../support/core.ts";
import { api, app, plainApi, definitionStory as story } from "../../support/definitions.ts";
import { roleArn } from "../../support/ecs.ts";

const role = { execution_role_arn: roleArn("execution") };
const side = (more: object = {}) => ({ name: "side", image: "side", ...more });
const awslogs = (...names: string[]) => ({
  logConfiguration: {
    logDriver: "awslogs",
    options: Object.fromEntries(names.map((name) => [`awslogs-${name}`, "hunter2"])),
  },
});
const secrets = (...names: string[]) => ({ secrets: names.map((name) => ({ name, valueFrom: "/a" })) });
const ports = (...portMappings: object[]) => ({
  portMappings: portMappings.map((each) => ({ containerPort: 80, ...each })),
});
const waitsFor = (containerName: string, condition: string) => ({
  dependsOn: [{ containerName, condition }],
});
const check = (more: object) => api({ healthCheck: { command: ["CMD", "true"], ...more } });
const efs = (more: object) => ({
  ...api(),
  volume: [{ name: "data", efs_volume_configuration: [{ file_system_id: "fs-1", ...more }] }],
});
const PROXY = { AppPorts: "80", ProxyIngressPort: "15000", ProxyEgressPort: "15001", IgnoredUID: "1337" };
const proxy = (container_name: string, properties: object = PROXY) => ({
  proxy_configuration: [{ container_name, properties }],
});
const ranges = (...texts: string[]) => ({
  portMappings: texts.map((containerPortRange) => ({ containerPortRange })),
});
const splunk = (more: object = {}) => ({
  logConfiguration: { logDriver: "splunk", options: { "splunk-url": "hunter2" }, ...more },
});
const router = (more: object = {}) => side({ firelensConfiguration: { type: "fluentbit" }, ...more });
const SECRET = "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf";
const WINDOWS = { runtime_platform: [{ operating_system_family: "WINDOWS_SERVER_2022_CORE" }] };

const REFUSED: [Config, RegExp][] = [
  [{ ...api(), container_definitions: "[]" }, /The list is empty/],
  [api({}, app), /More than one container is named "app"/],
  [api({ essential: false }), /No container is essential/],
  [api({}, ...Array.from({ length: 10 }, (_, n) => side({ name: `s${n}` }))), /takes 10 containers, not 11/],
  [api({ name: "my app" }), /name must be 1 to 255 letters/],
  [api({ name: null }), /In container 0, name must be/],
  [api({ image: "" }), /there is no image/],
  [plainApi({ memory: null }), /neither memory nor memoryReservation is set/],
  [plainApi({ memoryReservation: 129 }), /memoryReservation is above memory, which is 128/],
  [api({ memory: 1024 }), /memory is 1024, and the whole task has 512/],
  [api({ cpu: 200 }, side({ cpu: 100 })), /add up to 300 units, and the task has 256/],
  [{ ...api(), cpu: "lots" }, /^cpu: Invalid cpu.*"1 vCPU"/],
  [{ ...api(), memory: "512 MB" }, /^memory: Invalid memory.*"2 GB"/],
  [{ ...plainApi(), cpu: "64" }, /from 128 to 196608 units, not 64/],
  [{ ...api(), network_mode: null }, /Set network_mode = "awsvpc"/],
  [{ ...api(), network_mode: "host" }, /Set network_mode = "awsvpc"/],
  [{ ...api(), cpu: null }, /Fargate needs cpu/],
  [{ ...api({ memory: 128 }), memory: "" }, /Fargate needs memory/],
  [
    { ...api(), memory: "4 GB" },
    /^memory: .*cpu 256 with memory 4096.*\n {2}cpu 256: memory 512, 1024 or 2048\n/,
  ],
  [{ ...api(), cpu: "300" }, /^cpu: .*cpu 8192: memory 16384 to 61440, in steps of 4096/s],
  [{ ...api(), ...WINDOWS }, /no Windows size.*these:\n {2}cpu 1024:/],
  [api(awslogs("group", "region", "stream-prefix")), /needs execution_role_arn to write to CloudWatch Logs/],
  [
    api({ image: "123456789012.dkr.ecr.us-east-1.amazonaws.com/api" }),
    /needs execution_role_arn to pull the image/,
  ],
  [plainApi(secrets("A")), /secrets need execution_role_arn/],
  [plainApi(awslogs()), /awslogs needs awslogs-group and awslogs-region/],
  [{ ...api(awslogs("group", "region")), ...role }, /Fargate needs awslogs-stream-prefix/],
  [
    api({ logConfiguration: { logDriver: "json-file" } }),
    /must be awslogs, splunk or awsfirelens on Fargate/,
  ],
  [
    api({ privileged: true, dockerSecurityOptions: ["hunter2"] }),
    /Fargate does not support privileged or dockerSecurityOptions/,
  ],
  [api({ linuxParameters: { maxSwap: 0 } }), /does not support linuxParameters.maxSwap/],
  [api({ linuxParameters: { capabilities: { add: ["NET_ADMIN"] } } }), /no capability but SYS_PTRACE/],
  [api({ stopTimeout: 121 }), /stopTimeout must be at most 120 on Fargate/],
  [api({ linuxParameters: { sharedMemorySize: 64 } }), /does not support linuxParameters.sharedMemorySize/],
  [api({ resourceRequirements: [{ type: "GPU", value: "1" }] }), /does not support a GPU/],
  [{ ...api(), ipc_mode: "task" }, /Remove ipc_mode/],
  [{ ...api(), pid_mode: "host" }, /Remove pid_mode = "host"/],
  [
    { ...api(), placement_constraints: [{ type: "memberOf", expression: "a" }] },
    /Remove placement_constraints/,
  ],
  [{ ...api(), volume: [{ name: "a", host_path: "/a" }] }, /Remove host_path from the volume "a"/],
  [
    { ...api(), volume: [{ name: "a", docker_volume_configuration: [{}] }] },
    /Remove docker_volume_configuration/,
  ],
  [api(ports({ hostPort: 8080 })), /portMappings\[0\].hostPort must equal containerPort/],
  [{ ...plainApi(ports({ hostPort: 8080 })), network_mode: "host" }, /under network_mode = "host"/],
  [api(ports({ containerPort: 70_000 })), /not from 0 to 65535/],
  [api(ports({ containerPortRange: "1-2" })), /takes no containerPort or hostPort/],
  [
    plainApi({ portMappings: [{ containerPortRange: "1-2", hostPort: 1 }] }),
    /takes no containerPort or hostPort/,
  ],
  ...["90-80", "80-80", "0-80", "80-70000", "80"].map((containerPortRange): [Config, RegExp] => [
    api({ portMappings: [{ containerPortRange }] }),
    /containerPortRange must be two ports, the lower first/,
  ]),
  [api(ports({ name: "HTTP" })), /name must be up to 64 lower-case letters/],
  [
    api(ports({ name: "http" }), side(ports({ name: "http", containerPort: 81 }))),
    /of the task is named "http"/,
  ],
  [{ ...plainApi(), network_mode: "none" }, /portMappings is not supported/],
  [api({ links: ["side"] }, side()), /links is not supported/],
  [api({ dnsServers: ["10.0.0.2"] }), /dnsServers is not supported/],
  [
    { ...plainApi({ disableNetworking: true }), network_mode: "awsvpc" },
    /disableNetworking is not supported/,
  ],
  [{ ...plainApi(), ...proxy("app") }, /A proxy needs awsvpc/],
  [{ ...api(), ...proxy("envoy") }, /There is no container "envoy". Add it/],
  [api({ hostname: "hunter2" }), /hostname is not supported/],
  [api({ extraHosts: [{ hostname: "a", ipAddress: "10.0.0.1" }] }), /extraHosts is not supported/],
  [
    { ...api({ mountPoints: [{ sourceVolume: "dta" }] }), volume: [{ name: "data" }] },
    /"dta".*Did you mean "data"/,
  ],
  [
    efs({ root_directory: "/a", authorization_config: [{ access_point_id: "fsap-1" }] }),
    /Remove root_directory/,
  ],
  [efs({ transit_encryption_port: 2999 }), /transit_encryption_port needs transit_encryption = "ENABLED"/],
  [efs({ authorization_config: [{ iam: "ENABLED" }] }), /needs transit_encryption = "ENABLED"/],
  [
    { ...plainApi(), requires_compatibilities: ["EC2"], ephemeral_storage: [{ size_in_gib: 30 }] },
    /EC2 has no ephemeral_storage/,
  ],
  [{ ...api(), ephemeral_storage: [{ size_in_gib: 20 }] }, /from 21 to 200, not 20/],
  [api(waitsFor("sid", "START"), side()), /"sid", which is no container of this task. Did you mean "side"/],
  [api(waitsFor("side", "SUCCESS"), side()), /Set essential = false on that container/],
  [api(waitsFor("side", "HEALTHY"), side()), /it has no healthCheck/],
  [check({ timeout: 61 }), /healthCheck.timeout must be from 2 to 60/],
  [check({ interval: 0 }), /healthCheck.interval must be from 5 to 300/],
  [check({ retries: 11 }), /healthCheck.retries must be from 1 to 10/],
  [check({ startPeriod: 301 }), /healthCheck.startPeriod must be from 0 to 300/],
  [
    api({ restartPolicy: { enabled: true, restartAttemptPeriod: 59 } }),
    /restartAttemptPeriod must be from 60 to 1800/,
  ],
  [api({ logConfiguration: { logDriver: "awsfirelens" } }), /Add a log router/],
  [api({}, router()), /a log router that no container logs to/],
  [api({ logConfiguration: { options: { a: "hunter2" } } }), /logConfiguration has no logDriver/],
  [api(splunk()), /splunk needs splunk-token in logConfiguration/],
  [api(waitsFor("app", "START")), /dependsOn leads back to this container/],
  [
    api(
      waitsFor("side", "START"),
      side(waitsFor("far", "START")),
      side({ name: "far", ...waitsFor("app", "START") }),
    ),
    /"app", dependsOn leads back.*\n.*"side", dependsOn leads back.*\n.*"far", dependsOn/,
  ],
  [api({ startTimeout: 1 }), /startTimeout must be at least 2/],
  [plainApi({ stopTimeout: 0 }), /stopTimeout must be at least 2/],
  [api({ memory: 0 }), /memory must be above 0/],
  ...["api:$TAG", "api:1 ", "api:1\n"].map((image): [Config, RegExp] => [
    api({ image }),
    /image takes only letters, digits and/,
  ]),
  [
    { ...api({ repositoryCredentials: { credentialsParameter: "" } }), ...role },
    /has no credentialsParameter/,
  ],
  [plainApi(ranges("80-90", "90-99")), /portMappings\[1\].containerPortRange includes a port that another/],
  [
    api({ portMappings: [{ containerPort: 85 }, { containerPortRange: "80-90" }] }),
    /includes a port that another/,
  ],
  [
    { ...api(), ...proxy("app", {}) },
    /Add AppPorts, ProxyIngressPort, ProxyEgressPort and IgnoredUID or IgnoredGID/,
  ],
  [api({ linuxParameters: { swappiness: 0 } }), /does not support linuxParameters.swappiness/],
  [
    efs({ authorization_config: [{ access_point_id: "fsap-1" }] }),
    /an access point needs transit_encryption/,
  ],
  [{ ...api(secrets("A=hunter2", "A=hunter2")), ...role }, /more than one secret is named "A=…"/],
  [
    { ...api({ ...secrets("A"), environment: [{ name: "A", value: "hunter2" }] }), ...role },
    /"A" is both in environment and in secrets/,
  ],
  [{ ...api(secrets("A", "A")), ...role }, /more than one secret is named "A"/],
  [
    { ...api({ secrets: [{ name: "A", valueFrom: "hunter2!" }] }), ...role },
    /secret "A" is neither an ARN nor a parameter's name/,
  ],
  [api({ environment: [{ name: " ", value: "hunter2" }] }), /an entry of environment has no name/],
  [api({ environmentFiles: Array(11).fill({ type: "s3", value: "hunter2" }) }), /takes 10 files, not 11/],
  [{ ...api(), family: "my api" }, /family must be 1 to 255 letters/],
];

story(
  "what ECS refuses stops at plan, with what would do and without a value",
  async ({ definition, family, sim }) => {
    for (const [config, message] of REFUSED) {
      const errors = (await definition.plan(config)).errors.join("\n");
      assert.match(errors, message);
      assert.doesNotMatch(errors, /hunter2/);
      const request = JSON.parse(JSON.stringify(definitionIn(conform(TASK_DEFINITION_SCHEMA.block, config))));
      assert.throws(
        () => sim.call("RegisterTaskDefinition", request),
        /./,
        `The simulator accepts ${message}`,
      );
    }
    assert.deepEqual(family.calls(), []);
  },
);

story(
  "so does what starts no task, and what hashicorp/aws refuses or only it has a place for",
  async ({ definition }) => {
    const refused: [Config, RegExp][] = [
      [{ placement_constraints: [{ type: "memberOf" }] }, /has no expression/],
      [api(ranges("80-90"), side(ranges("85-95"))), /includes a port that another mapping has/],
      ...[":password", ":password:", ":password:::"].map((key): [Config, RegExp] => [
        { ...api({ secrets: [{ name: "A", valueFrom: SECRET + key }] }), ...role },
        /ECS could not start container "app".*secret "A" has too few or too many colons/,
      ]),
      [api({ image: "<IMAGE1_NAME>" }), /a placeholder that was not filled in/],
      [{ network_mode: "awsvcp" }, /Did you mean "awsvpc"/],
      [{ task_role_arn: "my role" }, /must be a role's ARN or name/],
      [{ region: "Ireland" }, /Invalid region/],
      [{ id: "api" }, /id cannot be set/],
      [{ tags: { "a,b": "c" } }, /Invalid tag/],
    ];
    for (const [more, message] of refused)
      assert.match(await definition.fails({ ...plainApi(), ...more }), message);
  },
);

story("what is only doubtful is a warning, and is sent as written", async ({ core }) => {
  const doubtful: [Config, RegExp][] = [
    [api({ memory: 400 }, side({ memory: 400 })), /add up to 800 MiB, and the task has 512/],
    [{ ...api(), cpu: "65536", memory: "131072" }, /Fargate may have no such size/],
    [api({ command: ["x".repeat(70_000)] }), /may be too large/],
    [
      { ...plainApi(), volume: [{ name: "a" }, { name: "a", host_path: "/a" }] },
      /"a" is declared in two ways/,
    ],
    [api({ environment: [{ name: "A=hunter2" }] }), /"A=…" has no value.*Move what follows the = into value/],
    [api(ports({ protocol: "UDP" })), /protocol is taken for tcp/],
    [
      api({ environment: [{ name: "A" }, { name: "B", value: "1" }, { name: "B", value: "2" }] }),
      /"A" has no value, so ECS drops it.*\n.*"B" is set more than once/,
    ],
  ];
  for (const [config, message] of doubtful) {
    const definition = core.taskDefinition();
    assert.match((await definition.apply(config)).warnings.join(), message);
    assert.deepEqual((await definition.plan(config)).warnings, []);
  }
  const portless = await core.taskDefinition().plan(api({ portMappings: [{ protocol: "tcp" }] }));
  assert.deepEqual(portless.errors, []);
  assert.match(portless.warnings.join(), /either containerPort or containerPortRange/);
});

story("what is just within a rule is registered", async ({ core }) => {
  const allowed: Config[] = [
    api({ stopTimeout: 120, linuxParameters: { capabilities: { add: ["SYS_PTRACE"], drop: ["ALL"] } } }),
    api({ dnsServers: [], disableNetworking: false, portMappings: [{ containerPortRange: "1-65535" }] }),
    plainApi({ stopTimeout: 121, dnsServers: ["10.0.0.2"] }),
    efs({
      transit_encryption_port: 0,
      root_directory: "",
      transit_encryption: "ENABLED",
      authorization_config: [{ access_point_id: "fsap-1" }],
    }),
    efs({ transit_encryption_port: 2999, transit_encryption: "ENABLED" }),
    { ...api(), ...proxy("app") },
    api({ logConfiguration: { logDriver: "awsfirelens" } }, router({ user: "1000:1000" })),
    api({ startTimeout: 2, stopTimeout: 2, image: `host:5000/a_b/c-d:1.0@sha256:${"0".repeat(64)}` }),
    api(waitsFor("side", "START"), side(), side({ name: "far", ...waitsFor("side", "START") })),
    api({
      portMappings: [{ containerPortRange: "80-90" }, { containerPortRange: "80-90", protocol: "udp" }],
    }),
    plainApi(ranges("80-90", "91-99"), side({ memory: 64, ...ranges("80-90") })),
  ];
  for (const config of allowed) assert.deepEqual((await core.taskDefinition().apply(config)).warnings, []);
});

story("a log driver's token may be a secret", async ({ definition }) => {
  await definition.apply({
    ...api(splunk({ secretOptions: [{ name: "splunk-token", valueFrom: "/a" }] })),
    ...role,
  });
});

story(
  "a rule waits for the values that it needs, and then stops the apply before any write",
  async ({ definition, family }) => {
    const cases: [Config, string][] = [
      [{ ...api(), memory: "4096" }, "memory"],
      [{ ...api(), network_mode: "bridge" }, "network_mode"],
      [{ ...plainApi(), ...proxy("app"), network_mode: "bridge" }, "network_mode"],
      [{ ...api(), ...proxy("envoy") }, "container_definitions"],
      [api(secrets("A")), "execution_role_arn"],
      [api({ mountPoints: [{ sourceVolume: "data" }] }), "volume"],
      [api({ essential: false }), "container_definitions"],
    ];
    for (const [config, name] of cases) {
      const obscure = (values) => ({ ...values, [name]: UNKNOWN });
      assert.deepEqual((await definition.plan(config, { obscure })).errors, []);
      await definition.fails(config, { obscure });
    }
    assert.deepEqual(family.calls(), []);
  },
);

story("a rule that the stored revision already breaks does not stop its next one", async ({ definition }) => {
  await definition.apply(api());
  const { state } = definition;
  const live = JSON.parse(state.container_definitions).map((each) => ({ ...each, hostname: "app" }));
  definition.instance = {
    ...definition.instance,
    state: { ...state, container_definitions: JSON.stringify(live) },
  };
  // With a setting unknown there is no refresh, so the plan sees that state.
  definition.unknownSettings = ["profile"];
  assert.deepEqual((await definition.plan(api({ hostname: "app", image: "api:2" }))).errors, []);
  assert.match(await definition.fails(api({ hostname: "app", privileged: true })), /privileged/);
});

// Generators of whole configurations that AWS accepts, for the simulator's demo cluster.
import fc from "fast-check";
import { SERVICE_SCHEMA } from "../../src/resources/service/schema.ts";
import type { Block } from "../../src/terraform/schema.ts";
import { UNKNOWN } from "../../src/terraform/value.ts";
import type { Config, PlanOptions } from "./core.ts";
import { ecsArn, lambdaArn, roleArn, targetGroupArn } from "./ecs.ts";

type Kind = "fargate" | "ec2" | "daemon" | "codedeploy" | "external";

const one = fc.constantFrom;
const maybe = <T>(arbitrary: fc.Arbitrary<T>) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const some = <T>(...items: T[]) => fc.shuffledSubarray(items);
const atLeastOne = <T>(...items: T[]) => fc.shuffledSubarray(items, { minLength: 1 });
const block = (members: Record<string, fc.Arbitrary<unknown>>) =>
  fc.record(members).map((each) => [{ ...each }]);
const merged = (...parts: fc.Arbitrary<Config>[]) =>
  fc.tuple(...parts).map((all): Config => Object.assign({}, ...all));
const tags = fc.dictionary(one("team", "env", "cost centre", "é"), one("a", "b", ""), {
  noNullPrototype: true,
});

const anyService = fc.record({
  name: one("web"),
  cluster: one("main", ecsArn("cluster/main")),
  tags: maybe(tags),
  enable_execute_command: maybe(fc.boolean()),
  enable_ecs_managed_tags: maybe(fc.boolean()),
  propagate_tags: maybe(one("NONE", "SERVICE", "TASK_DEFINITION")),
  health_check_grace_period_seconds: maybe(one(0, 30)),
  wait_for_steady_state: maybe(fc.boolean()),
  force_delete: maybe(fc.boolean()),
});

const replica = merged(
  fc.record({ desired_count: one(2, 3, 4), scheduling_strategy: maybe(one("REPLICA")) }),
  one<Config[]>(
    {},
    { availability_zone_rebalancing: "DISABLED" },
    { deployment_minimum_healthy_percent: 0, deployment_maximum_percent: 200 },
    { deployment_minimum_healthy_percent: 50, deployment_maximum_percent: 100 },
    { deployment_maximum_percent: 150 },
  ),
);

const redeploys = fc.record({
  force_new_deployment: maybe(fc.boolean()),
  triggers: maybe(one({ n: "1" }, { n: "2" })),
});

const awsvpc = fc.record({
  task_definition: one("web:1", "web:2", "web", ecsArn("task-definition/web:1")),
  network_configuration: block({
    subnets: atLeastOne("subnet-a", "subnet-b", "subnet-c"),
    security_groups: maybe(some("sg-1", "sg-2")),
    assign_public_ip: maybe(fc.boolean()),
  }),
});

const fargateCapacity = merged(
  fc.oneof(
    one<Config[]>({ launch_type: "FARGATE" }),
    fc.record({
      capacity_provider_strategy: atLeastOne(
        { capacity_provider: "FARGATE", weight: 1, base: 1 },
        { capacity_provider: "FARGATE_SPOT", weight: 3 },
      ),
    }),
  ),
  fc.record({ platform_version: maybe(one("LATEST", "1.4.0", "1.3.0")) }),
);

const strategies = some(
  { type: "spread", field: "attribute:ecs.availability-zone" },
  { type: "spread", field: "host" },
  { type: "binpack", field: "memory" },
  { type: "random" },
);

const constraints = some(
  { type: "distinctInstance" },
  { type: "memberOf", expression: "attribute:tier == web" },
);

const ec2Capacity = merged(
  one<Config[]>(
    { launch_type: "EC2" },
    { capacity_provider_strategy: [{ capacity_provider: "pool", weight: 1 }] },
  ),
  fc.record({ ordered_placement_strategy: strategies, placement_constraints: constraints }),
);

const serviceConnect = block({
  enabled: one(true, true, false),
  namespace: one("mesh", "other"),
  log_configuration: maybe(
    block({
      log_driver: one("awslogs"),
      options: maybe(one({ "awslogs-group": "/connect" })),
      secret_option: some({ name: "token", value_from: "/token" }),
    }),
  ),
  access_log_configuration: maybe(
    block({ format: one("JSON", "TEXT"), include_query_parameters: maybe(one("ENABLED", "DISABLED")) }),
  ),
  service: maybe(
    block({
      port_name: one("http", "admin"),
      discovery_name: maybe(one("api", "http")),
      ingress_port_override: maybe(one(0, 9000)),
      client_alias: block({
        port: one(80, 8080),
        dns_name: maybe(one("api.internal")),
        test_traffic_rules: some({ header: [{ name: "x-test", value: [{ exact: "yes" }] }] }),
      }),
      timeout: maybe(
        block({ idle_timeout_seconds: maybe(one(0, 600)), per_request_timeout_seconds: maybe(one(30)) }),
      ),
      tls: some({
        role_arn: roleArn("tls"),
        issuer_cert_authority: [
          { aws_pca_authority_arn: "arn:aws:acm-pca:us-east-1:123456789012:certificate-authority/1" },
        ],
      }),
    }).filter(
      ([{ port_name, timeout }]) => port_name === "http" || !timeout?.[0].per_request_timeout_seconds,
    ),
  ),
});

const volume = block({
  name: one("scratch"),
  managed_ebs_volume: block({
    role_arn: one(roleArn("volumes")),
    size_in_gb: one(10, 20),
    encrypted: maybe(fc.boolean()),
    file_system_type: maybe(one("xfs", "ext4")),
    volume_type: maybe(one("gp3")),
    iops: maybe(one(0, 3000)),
    throughput: maybe(one(125)),
    tag_specifications: maybe(
      block({ resource_type: one("volume"), propagate_tags: maybe(one("SERVICE")), tags: maybe(tags) }),
    ),
  }),
});

const registry = { registry_arn: "arn:aws:servicediscovery:us-east-1:123456789012:service/srv-1" };

const lattice = (name: string) => ({
  port_name: name,
  role_arn: roleArn("lattice"),
  target_group_arn: `arn:aws:vpc-lattice:us-east-1:123456789012:targetgroup/tg-${name}`,
});

const meshed = fc.record({
  service_connect_configuration: maybe(serviceConnect),
  volume_configuration: maybe(volume),
  service_registries: some(registry),
  vpc_lattice_configurations: some(lattice("http"), lattice("admin")),
});

const guards = fc.record({
  deployment_controller: one([{ type: "ECS" }], [{}]),
  deployment_circuit_breaker: maybe(
    block({
      enable: fc.boolean(),
      rollback: fc.boolean(),
      reset_on_healthy_task: maybe(fc.boolean()),
      threshold_configuration: maybe(one([{ type: "COUNT", value: 4 }], [{ value: 80 }])),
    }),
  ),
  alarms: maybe(
    block({ alarm_names: atLeastOne("5xx", "slow"), enable: fc.boolean(), rollback: fc.boolean() }),
  ),
});

const balancerOn = (name: string, container_port: number) => ({
  target_group_arn: targetGroupArn(name),
  container_name: "app",
  container_port,
});

export const advancedConfiguration = {
  alternate_target_group_arn: targetGroupArn("green"),
  production_listener_rule: "arn:aws:elasticloadbalancing:us-east-1:123456789012:listener-rule/app/web/1/1/1",
  role_arn: roleArn("balancers"),
};

const hook = (name: string, more = {}) => ({
  hook_target_arn: lambdaArn(name),
  role_arn: roleArn("hooks"),
  lifecycle_stages: ["PRE_SCALE_UP", "POST_SCALE_UP"],
  ...more,
});

const rolling = fc.record({
  load_balancer: some(balancerOn("blue", 80), balancerOn("admin", 8080)),
  deployment_configuration: maybe(
    block({
      strategy: maybe(one("ROLLING")),
      early_success_criteria: maybe(
        block({
          enable: fc.boolean(),
          healthy_percent: one(100),
          source_service_revision_cleanup: one("BLOCKING", "DEFERRED"),
        }),
      ),
    }),
  ),
});

const staged = fc.record({
  load_balancer: some({ ...balancerOn("blue", 80), advanced_configuration: [advancedConfiguration] }),
  deployment_configuration: merged(
    fc.record({
      bake_time_in_minutes: maybe(one("0", "2")),
      lifecycle_hook: fc
        .tuple(
          maybe(one(hook("check"), hook("check", { timeout_configuration: [{ timeout_in_minutes: 30 }] }))),
          maybe(one(hook("notify", { target_type: "AWS_LAMBDA", hook_details: '{ "b": 1, "a": [2] }' }))),
          maybe(
            one({
              target_type: "PAUSE",
              lifecycle_stages: ["POST_SCALE_UP"],
              timeout_configuration: [{ action: "CONTINUE", timeout_in_minutes: 1 }],
            }),
          ),
        )
        .map((hooks) => hooks.filter(Boolean)),
    }),
    fc.oneof(
      one<Config[]>({ strategy: "BLUE_GREEN" }),
      fc.record({
        strategy: one("LINEAR"),
        linear_configuration: maybe(
          block({ step_percent: maybe(one(50)), step_bake_time_in_minutes: maybe(one("0", "1")) }),
        ),
      }),
      fc.record({
        strategy: one("CANARY"),
        canary_configuration: maybe(
          block({ canary_percent: maybe(one(2.5)), canary_bake_time_in_minutes: maybe(one("1")) }),
        ),
      }),
    ),
  ).map((each) => [each]),
});

const bridge = one<Config[]>({ task_definition: "bridge:1" });

const BY_KIND: Record<Kind, fc.Arbitrary<Config>> = {
  fargate: merged(
    anyService,
    replica,
    redeploys,
    awsvpc,
    fargateCapacity,
    meshed,
    guards,
    fc.oneof(rolling, staged),
  ),
  ec2: merged(anyService, replica, redeploys, bridge, ec2Capacity, guards, rolling),
  daemon: merged(
    anyService,
    redeploys,
    bridge,
    guards,
    fc.record({
      scheduling_strategy: one("DAEMON"),
      launch_type: one("EC2"),
      desired_count: maybe(one(1, 5)),
      deployment_maximum_percent: maybe(one(100, 200)),
      deployment_minimum_healthy_percent: maybe(one(0, 50, 100)),
      placement_constraints: some({ type: "memberOf", expression: "attribute:tier == web" }),
    }),
  ),
  codedeploy: merged(
    anyService,
    replica,
    redeploys,
    awsvpc,
    fargateCapacity,
    fc.record({
      deployment_controller: one([{ type: "CODE_DEPLOY" }]),
      load_balancer: one([balancerOn("blue", 80)], [balancerOn("blue", 8080)]),
      deployment_circuit_breaker: some({ enable: false, rollback: false }),
    }),
  ),
  external: merged(anyService, replica, one<Config[]>({ deployment_controller: [{ type: "EXTERNAL" }] })),
};

const KINDS: Kind[] = [
  "fargate",
  "fargate",
  "fargate",
  "codedeploy",
  "codedeploy",
  "ec2",
  "daemon",
  "external",
];

export const anyConfig = one(...KINDS).chain((kind) => BY_KIND[kind]);

/** Two configurations of one service: mostly of one kind, sometimes across controllers or worse. */
export const anyChange = fc
  .tuple(one(...KINDS), fc.option(one(...KINDS), { nil: undefined, freq: 2 }), fc.boolean())
  .chain(([from, to, crosses]) => fc.tuple(BY_KIND[from], BY_KIND[crosses ? (to ?? from) : from]));

/** The same configuration with every set in the opposite order. */
export function withSetsReversed(config: Config, schema: Block = SERVICE_SCHEMA.block): Config {
  const entries = Object.entries(config).map(([name, value]) => {
    if (!Array.isArray(value)) return [name, value];
    const nested = schema.blocks[name];
    const items = nested ? value.map((each) => withSetsReversed(each, nested.block)) : value;
    const isSet = nested ? nested.nesting === "set" : schema.attributes[name].type[0] === "set";
    return [name, isSet ? items.toReversed() : items];
  });
  return Object.fromEntries(entries);
}

/** Options for a plan that does not know the value at `path` until the apply. */
export function unknownAt(...path: (string | number)[]): PlanOptions {
  const hide = (value, [step, ...rest]: typeof path) => {
    if (step === undefined) return UNKNOWN;
    const inner = hide(value[step], rest);
    return Array.isArray(value) ? value.with(Number(step), inner) : { ...value, [step]: inner };
  };
  return { obscure: (config) => hide(config, path) };
}

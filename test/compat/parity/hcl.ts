// Pieces of configuration that fit the simulator's demo world.

export const ACCOUNT = "123456789012";
export const CLUSTER_ARN = `arn:aws:ecs:us-east-1:${ACCOUNT}:cluster/main`;
export const ROLE = `arn:aws:iam::${ACCOUNT}:role/ecs`;

const ELB = `arn:aws:elasticloadbalancing:us-east-1:${ACCOUNT}`;

/** A string is an expression, an object a block, and a list several blocks. Undefined leaves a name out. */
export interface Body {
  readonly [name: string]: string | number | boolean | Body | readonly Body[] | undefined;
}

export const text = (value: string): string => JSON.stringify(value);
export const texts = (...values: string[]): string => JSON.stringify(values);

function lines(body: Body): string[] {
  return Object.entries(body).flatMap(([name, value]) => {
    if (value === undefined) return [];
    if (typeof value !== "object") return [`${name} = ${value}`];
    return [value].flat().flatMap((block) => [`${name} {`, ...lines(block).map((line) => `  ${line}`), "}"]);
  });
}

/** A service in the demo cluster, named after its label. */
export function service(label: string, body: Body): string {
  const whole = { name: text(label), cluster: text("main"), desired_count: 1, ...body };
  return `resource "aws_ecs_service" "${label}" {\n  ${lines(whole).join("\n  ")}\n}\n`;
}

export const targetGroup = (name: string): string => text(`${ELB}:targetgroup/${name}/0123456789abcdef`);
export const listenerRule = (id: string): string => text(`${ELB}:listener-rule/app/lb/1/2/${id}`);

export function balancer(group: string, more: Body = {}): Body {
  return { target_group_arn: targetGroup(group), container_name: text("app"), container_port: 80, ...more };
}

export function strategy(...providers: string[]): Body {
  return {
    launch_type: undefined,
    capacity_provider_strategy: providers.map((name) => ({ capacity_provider: text(name), weight: 1 })),
  };
}

export const FARGATE: Body = {
  task_definition: text("web:1"),
  launch_type: text("FARGATE"),
  network_configuration: {
    subnets: texts("subnet-a", "subnet-c", "subnet-b"),
    security_groups: texts("sg-1"),
  },
};

export const EC2: Body = { task_definition: text("bridge:1"), launch_type: text("EC2") };

export const CODE_DEPLOY: Body = {
  ...FARGATE,
  deployment_controller: { type: text("CODE_DEPLOY") },
  load_balancer: balancer("blue"),
};

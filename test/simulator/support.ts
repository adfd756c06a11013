import assert from "node:assert/strict";
import type { TestContext } from "node:test";
import type * as Ecs from "@aws-sdk/client-ecs";
import { type SimulatorOptions, seedDemo, startSimulator } from "../../src/simulator/index.ts";

export const step = 1000;
export const minute = 60_000;
export const hour = 60 * minute;

export const ecsArn = (resource: string) => `arn:aws:ecs:us-east-1:123456789012:${resource}`;
export const targetGroupArn = (name: string) =>
  `arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/${name}/0123456789abcdef`;

export const balancer = { targetGroupArn: targetGroupArn("blue"), containerName: "app", containerPort: 80 };
export const network = { awsvpcConfiguration: { subnets: ["subnet-a", "subnet-b", "subnet-c"] } };
export const web = { cluster: "main", service: "web" };

type Overrides = Partial<Ecs.CreateServiceRequest>;

export const fargateService = {
  cluster: "main",
  serviceName: "web",
  taskDefinition: "web:1",
  desiredCount: 2,
  launchType: "FARGATE",
  networkConfiguration: network,
} satisfies Overrides;

export const onEc2: Overrides = {
  taskDefinition: "bridge:1",
  launchType: "EC2",
  networkConfiguration: undefined,
};
export const daemon: Overrides = { ...onEc2, schedulingStrategy: "DAEMON", desiredCount: undefined };
export const underCodeDeploy: Overrides = {
  deploymentController: { type: "CODE_DEPLOY" },
  loadBalancers: [balancer],
};
export const underExternal: Overrides = {
  deploymentController: { type: "EXTERNAL" },
  taskDefinition: undefined,
  networkConfiguration: undefined,
};

export function present<T>(value: T | undefined): T {
  assert.ok(value !== undefined);
  return value;
}

export function refuses(action: () => unknown, message: RegExp, name = "InvalidParameterException"): void {
  assert.throws(action, { name, message });
}

/** The demo world on a clock that only the test moves, with short ways to act on the service "web". */
export async function demoWorld(t: TestContext, options: SimulatorOptions = {}) {
  let now = Date.UTC(2026, 0, 1);
  const sim = await startSimulator({ now: () => now, stepMs: step, minuteMs: minute, ...options });
  t.after(() => sim.close());
  seedDemo(sim);

  const world = {
    sim,
    now: () => now,
    pass(ms = hour): void {
      now += ms;
    },
    create: (overrides: Overrides = {}) =>
      present(sim.call("CreateService", { ...fargateService, ...overrides }).service),
    /** Creates the service and lets it reach a steady state. */
    launch(overrides: Overrides = {}): Ecs.Service {
      world.create(overrides);
      world.pass();
      return world.service();
    },
    update: (change: Partial<Ecs.UpdateServiceRequest>) =>
      present(sim.call("UpdateService", { ...web, ...change }).service),
    service: () =>
      present(
        sim.call("DescribeServices", { cluster: "main", services: ["web"], include: ["TAGS"] }).services?.[0],
      ),
    primary: () => present(world.service().deployments?.[0]),
    taskArns: (desiredStatus?: Ecs.DesiredStatus) =>
      present(sim.call("ListTasks", { cluster: "main", serviceName: "web", desiredStatus }).taskArns),
    tasks: (desiredStatus?: Ecs.DesiredStatus) =>
      present(sim.call("DescribeTasks", { cluster: "main", tasks: world.taskArns(desiredStatus) }).tasks),
    /** The latest service deployment. */
    record(): Ecs.ServiceDeployment {
      const arn = present(
        sim.call("ListServiceDeployments", web).serviceDeployments?.[0]?.serviceDeploymentArn,
      );
      return present(
        sim.call("DescribeServiceDeployments", { serviceDeploymentArns: [arn] }).serviceDeployments?.[0],
      );
    },
    /** Registers a revision of the family "web" with another image, and returns its ARN. */
    register(image: string): string {
      const base = present(sim.call("DescribeTaskDefinition", { taskDefinition: "web:1" }).taskDefinition);
      const containerDefinitions = [{ ...base.containerDefinitions?.[0], image }];
      const { taskDefinition } = sim.call("RegisterTaskDefinition", {
        ...base,
        family: "web",
        containerDefinitions,
      });
      return present(taskDefinition?.taskDefinitionArn);
    },
    /** The successive values that `look` gives while time passes in half steps. */
    trace<T>(look: () => T, ms = 30 * step): T[] {
      const seen: T[] = [];
      for (const end = now + ms; now < end; now += step / 2) {
        const value = look();
        if (seen.length === 0 || value !== seen.at(-1)) seen.push(value);
      }
      return seen;
    },
  };
  return world;
}

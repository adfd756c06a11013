import type { ContainerDefinition, RegisterTaskDefinitionRequest, Tag } from "@aws-sdk/client-ecs";
import { type Ecs, roleArn } from "./ecs.ts";

type Definition = RegisterTaskDefinitionRequest;

/** A Fargate definition of the family "shop": the container "app", which takes `app`, and any others. */
export function shop(app: ContainerDefinition = {}, ...others: ContainerDefinition[]): Definition {
  const options = {
    "awslogs-group": "/ecs/shop",
    "awslogs-region": "us-east-1",
    "awslogs-stream-prefix": "ecs",
  };
  const container: ContainerDefinition = {
    name: "app",
    image: "shop:template",
    portMappings: [{ containerPort: 80 }],
    logConfiguration: { logDriver: "awslogs", options },
    ...app,
  };
  return {
    family: "shop",
    networkMode: "awsvpc",
    requiresCompatibilities: ["FARGATE"],
    cpu: "256",
    memory: "512",
    executionRoleArn: roleArn("execution"),
    containerDefinitions: [container, ...others],
  };
}

export const variables = (values: Record<string, string>) =>
  Object.entries(values).map(([name, value]) => ({ name, value }));

/** Someone who registers and releases revisions for a service, without Terraform. */
export class Pipeline {
  constructor(
    private readonly ecs: Ecs,
    private readonly name = "web",
  ) {}

  /** Gives the new revision's ARN. */
  register(definition: Definition, tags?: Tag[]): string {
    const { taskDefinition } = this.ecs.sim.call("RegisterTaskDefinition", { ...definition, tags });
    return taskDefinition?.taskDefinitionArn ?? "";
  }

  /** A revision as a request, by default the one that the service runs. */
  copy(taskDefinition = this.ecs.revision(this.name)): Definition {
    const { taskDefinition: described = {} } = this.ecs.sim.call("DescribeTaskDefinition", {
      taskDefinition,
    });
    const { taskDefinitionArn, revision, status, compatibilities, requiresAttributes, ...rest } = described;
    const { registeredAt, registeredBy, deregisteredAt, ...definition } = rest;
    return {
      ...definition,
      family: definition.family,
      containerDefinitions: definition.containerDefinitions,
    };
  }

  /** A container of the revision that the service runs. */
  running(name = "app"): ContainerDefinition | undefined {
    return this.copy().containerDefinitions?.find((container) => container.name === name);
  }

  environment(name = "app"): Record<string, string> {
    return Object.fromEntries(
      (this.running(name)?.environment ?? []).map(({ name, value }) => [name, value]),
    );
  }

  /** Registers `from` with these members in its container "app". */
  build(app: ContainerDefinition, from = this.copy()): string {
    const containerDefinitions = from.containerDefinitions?.map((container) =>
      container.name === "app" ? { ...container, ...app } : container,
    );
    return this.register({ ...from, containerDefinitions });
  }

  deploy(arn: string): string {
    const { ecs, name } = this;
    if (ecs.service(name).deploymentController?.type === "CODE_DEPLOY")
      ecs.release(arn.slice(arn.indexOf("/") + 1), { name });
    else ecs.update({ taskDefinition: arn }, name);
    return arn;
  }

  /** Releases an image on top of the running revision. */
  release(image: string): string {
    return this.deploy(this.build({ image }));
  }

  deregister(taskDefinition: string): void {
    this.ecs.sim.call("DeregisterTaskDefinition", { taskDefinition });
  }
}

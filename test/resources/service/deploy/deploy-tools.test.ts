// Terraform and a pipeline take turns, once for each common deploy tool. The tools differ in the revision that
// they start from, in what they drop or respell, and in what they deregister.
import assert from "node:assert/strict";
import type { RegisterTaskDefinitionRequest } from "@aws-sdk/client-ecs";
import { UNKNOWN } from "../../../../src/terraform/value.ts";
import type { Config, Core } from "../../../support/core.ts";
import { Pipeline, shop, variables } from "../../../support/pipeline.ts";
import { blueGreen, story, type World, waited } from "../../../support/world.ts";

type Definition = RegisterTaskDefinitionRequest;

/** What Terraform's configuration says. A tool that keeps a file of its own begins with a copy of it. */
const written = (LEVEL: string): Definition =>
  shop(
    { environment: variables({ LEVEL, PREFIX: "" }) },
    { name: "proxy", image: "envoy:1", essential: false },
  );

/** A task definition and a service, whose image belongs to a pipeline. */
class Stack {
  readonly pipeline: Pipeline;
  level = "info";
  /** More arguments of each resource. */
  definition: Config = {};
  service: Config = { ...waited, managed_externally: ["containers.app.image"] };
  readonly #template: Core;

  constructor(private readonly world: World) {
    this.pipeline = new Pipeline(world.ecs);
    this.#template = world.core.taskDefinition();
  }

  /** Gives what was written to AWS. Fails unless the next plan is empty. */
  async apply(): Promise<string[]> {
    const { core, sim, pass } = this.world;
    const from = sim.log.length;
    const { action } = await this.#template.apply(this.#definitionConfig());
    const obscure = (config) => (action === "none" ? config : { ...config, task_definition: UNKNOWN });
    await core.apply(this.#serviceConfig(), { obscure });
    pass();
    const operations = sim.log.slice(from).map(({ operation }) => operation);
    return operations.filter((operation) => /^(Register|Deregister|Create|Update)/.test(operation));
  }

  async assertEmptyPlan(): Promise<void> {
    assert.deepEqual(await this.drift(), []);
  }

  /** What the next plan says would change in the running revision. Empty only if the plan is. */
  async drift(): Promise<string[]> {
    assert.equal((await this.#template.plan(this.#definitionConfig())).action, "none");
    const { action, errors, warnings } = await this.world.core.plan(this.#serviceConfig());
    assert.deepEqual(errors, []);
    const changes = warnings.find((each) => each.startsWith("Service"))?.match(/(?<=^- ).*/gm) ?? [];
    assert.equal(action, changes.length > 0 ? "update" : "none");
    return changes;
  }

  /** The revision that Terraform registered is gone, so it registers another. The service is sent nothing. */
  async assertOnlyTheTemplateReturns(): Promise<void> {
    assert.equal((await this.#template.plan(this.#definitionConfig())).action, "create");
    assert.deepEqual(await this.apply(), ["RegisterTaskDefinition"]);
  }

  /** Terraform's next change reaches the tasks, and they keep this image. */
  async assertChangeKeeps(image: string, level = "debug"): Promise<void> {
    this.level = level;
    await this.apply();
    assert.equal(this.pipeline.running().image, image);
    assert.equal(this.pipeline.environment().LEVEL, level);
  }

  /** The last steps of every tool: put the image in, register, deploy and wait. */
  release(image: string, from: Definition): string {
    const arn = this.pipeline.deploy(this.pipeline.build({ image }, from));
    this.world.pass();
    return arn;
  }

  /** Oldest first. */
  activeRevisions(): string[] {
    return this.world.sim.call("ListTaskDefinitions", { familyPrefix: "shop" }).taskDefinitionArns;
  }

  #definitionConfig(): Config {
    const { family, cpu, memory, executionRoleArn, containerDefinitions } = written(this.level);
    return {
      ...{ family, cpu, memory },
      network_mode: "awsvpc",
      requires_compatibilities: ["FARGATE"],
      execution_role_arn: executionRoleArn,
      container_definitions: JSON.stringify(containerDefinitions),
      tags: { team: "shop" },
      ...this.definition,
    };
  }

  #serviceConfig(): Config {
    return { ...this.service, task_definition: this.#template.state.arn };
  }
}

function tool(name: string, told: (stack: Stack, world: World) => Promise<void>): void {
  story(name, (world) => told(new Stack(world), world));
}

/** How GitHub's deploy action cleans a definition: whatever is empty goes, but a variable keeps its empty value. */
function withoutEmpties(definition: Definition): Definition {
  const isEmpty = (value: unknown): boolean =>
    value === "" || value === null || (typeof value === "object" && Object.values(value).every(isEmpty));
  const cleaned: Definition = JSON.parse(
    JSON.stringify(definition, (_, value) => (isEmpty(value) ? undefined : value)),
  );
  for (const variable of cleaned.containerDefinitions.flatMap(({ environment = [] }) => environment))
    variable.value ??= "";
  return cleaned;
}

tool(
  "aws-actions, from the family's latest revision: no diff, though tags and empty lists go",
  async (stack) => {
    await stack.apply();
    const push = (image: string) => stack.release(image, withoutEmpties(stack.pipeline.copy("shop")));
    push("shop:v1");
    await stack.assertEmptyPlan();
    await stack.assertChangeKeeps("shop:v1");
    push("shop:v2");
    await stack.assertEmptyPlan();
    await stack.assertChangeKeeps("shop:v2", "warn");
  },
);

tool("aws-actions, with a variable from the render step: drift, until it is on the list", async (stack) => {
  await stack.apply();
  const rendered = withoutEmpties(stack.pipeline.copy("shop"));
  rendered.containerDefinitions[0].environment.push({ name: "COMMIT", value: "4f2a9c1" });
  stack.release("shop:v1", rendered);
  assert.deepEqual(await stack.drift(), ["app: COMMIT is removed"]);

  stack.service.managed_externally = ["containers.app.image", "containers.app.environment.COMMIT"];
  assert.deepEqual(await stack.apply(), []);
  await stack.assertChangeKeeps("shop:v1");
  assert.equal(stack.pipeline.environment().COMMIT, "4f2a9c1");
});

tool("aws-actions, from a file in the repository: the plan names what the file undoes", async (stack) => {
  await stack.apply();
  const file = withoutEmpties(written("info"));
  stack.release("shop:v1", file);
  await stack.assertEmptyPlan();
  await stack.assertChangeKeeps("shop:v1");

  stack.release("shop:v2", file);
  assert.deepEqual(await stack.drift(), ["app: LEVEL changes"]);
  await stack.assertChangeKeeps("shop:v2");
});

tool(
  "CodePipeline's ECS action, from the running revision: no diff, and newer ones are ignored",
  async (stack) => {
    await stack.apply();
    stack.pipeline.build({ image: "shop:unreleased" });
    stack.release("shop:v1", stack.pipeline.copy());
    await stack.assertEmptyPlan();
    await stack.assertChangeKeeps("shop:v1");

    // Terraform's change is in the running revision, so the next release carries it on.
    stack.release("shop:v2", stack.pipeline.copy());
    await stack.assertEmptyPlan();
    assert.equal(stack.pipeline.environment().LEVEL, "debug");
  },
);

tool(
  "CodePipeline's blue/green action, from taskdef.json: the plan names what differs",
  async (stack, { ecs }) => {
    stack.service = { ...stack.service, ...blueGreen };
    await stack.apply();
    ecs.addDeploymentGroup();
    const artifact = written("info");
    stack.release("shop:v1", artifact);
    await stack.assertEmptyPlan();
    await stack.assertChangeKeeps("shop:v1");

    stack.release("shop:v2", { ...artifact, memory: "1 GB" });
    assert.deepEqual(await stack.drift(), [
      "app: LEVEL changes",
      "the task's memory changes from 1024 to 512",
    ]);
    assert.deepEqual(await stack.apply(), ["RegisterTaskDefinition", "CreateDeployment"]);
    assert.equal(stack.pipeline.running().image, "shop:v2");
  },
);

/** sil-org/ecs-deploy copies a fixed list of members from the running revision. */
function fixedList({ pidMode, ipcMode, enableFaultInjection, ...copied }: Definition): Definition {
  return copied;
}

tool("sil-org/ecs-deploy: no diff, until the template has a member that it does not copy", async (stack) => {
  await stack.apply();
  stack.release("shop:v1", fixedList(stack.pipeline.copy()));
  await stack.assertEmptyPlan();
  stack.definition = { pid_mode: "task", enable_fault_injection: true };
  await stack.assertChangeKeeps("shop:v1");

  stack.release("shop:v2", fixedList(stack.pipeline.copy()));
  assert.deepEqual(await stack.drift(), [
    "the task's enableFaultInjection changes",
    "the task's pidMode changes",
  ]);
  await stack.assertChangeKeeps("shop:v2");
  assert.equal(stack.pipeline.copy().pidMode, "task");
});

tool("sil-org/ecs-deploy --max-definitions deregisters the template, and no task restarts", async (stack) => {
  await stack.apply();
  for (const image of ["shop:v1", "shop:v2"]) stack.release(image, fixedList(stack.pipeline.copy()));
  for (const arn of stack.activeRevisions().slice(0, -2)) stack.pipeline.deregister(arn);
  await stack.assertOnlyTheTemplateReturns();
  await stack.assertChangeKeeps("shop:v2");
});

/** fabfuel/ecs-deploy starts from the running revision, and then deregisters that. */
function replaceRunning(stack: Stack, { ecs }: World, image: string): void {
  const previous = ecs.service().taskDefinition;
  stack.release(image, stack.pipeline.copy());
  stack.pipeline.deregister(previous);
}

tool(
  "fabfuel/ecs-deploy deregisters the template on its first release, and is no diff after",
  async (stack, world) => {
    await stack.apply();
    replaceRunning(stack, world, "shop:v1");
    await stack.assertOnlyTheTemplateReturns();

    replaceRunning(stack, world, "shop:v2");
    await stack.assertEmptyPlan();
    await stack.assertChangeKeeps("shop:v2");
    replaceRunning(stack, world, "shop:v3");
    await stack.assertEmptyPlan();
  },
);

tool(
  "fabfuel/ecs-deploy after ECS has rolled it back: the service runs a deregistered revision",
  async (stack, world) => {
    stack.service.deployment_circuit_breaker = [{ enable: true, rollback: true }];
    await stack.apply();
    const good = stack.release("shop:v1", stack.pipeline.copy());
    replaceRunning(stack, world, "shop:crash");
    assert.equal(world.ecs.service().taskDefinition, good);
    assert.ok(!stack.activeRevisions().includes(good));

    await stack.assertEmptyPlan();
    await stack.assertChangeKeeps("shop:v1");
  },
);

tool(
  "ecspresso, from its own file: another spelling is no diff, and another value is named",
  async (stack) => {
    await stack.apply();
    const file = { ...written("info"), cpu: ".25 vCPU", memory: "0.5 GB", volumes: [] };
    const [app] = file.containerDefinitions;
    app.environment.reverse();
    Object.assign(app, { essential: true, cpu: 0 });
    app.portMappings = [{ containerPort: 80, hostPort: 80, protocol: "tcp" }];
    file.containerDefinitions.reverse();
    stack.release("shop:v1", file);
    await stack.assertEmptyPlan();

    file.containerDefinitions[0].image = "envoy:2";
    stack.release("shop:v2", file);
    assert.deepEqual(await stack.drift(), ["proxy: image changes from envoy:2 to envoy:1"]);
    await stack.assertChangeKeeps("shop:v2");
  },
);

tool("ecspresso deregister spares the running revision, and not the template", async (stack) => {
  await stack.apply();
  const running = stack.release("shop:v1", written("info"));
  for (const arn of stack.activeRevisions()) if (arn !== running) stack.pipeline.deregister(arn);
  await stack.assertOnlyTheTemplateReturns();
  await stack.assertChangeKeeps("shop:v1");
});

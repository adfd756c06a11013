// The application of a release trial: its task definition, what that uses, its one-off steps and its pipeline.
import type { TaskDefinition } from "@aws-sdk/client-ecs";
import type { Config } from "../../support/core.ts";
import { roleArn } from "../../support/ecs.ts";
import { Pipeline, shop, variables } from "../../support/pipeline.ts";
import type { World } from "../../support/world.ts";

export interface Shop {
  readonly preflight?: "warn" | "error" | "off";
  /** What the pipeline has done between the first apply and the trial. */
  readonly earlierMoves: readonly Move[];
  /** The services of a crowd to which it has done the same. */
  readonly alsoReleased?: readonly string[];
  /** Why the apply makes the service anew. */
  readonly replacement?: "taint" | "-replace" | "deletion";
}

/** All that differs between two task definitions of the shop. */
export interface Template {
  readonly image: string;
  readonly level: string;
  readonly memory: string;
  readonly hasProxy: boolean;
}

export const COMMANDS = ["migrate", "seed"];

export interface FailingStep {
  readonly command: string;
  readonly how: "exits with 1" | "hangs";
}

const REPOSITORY = "123456789012.dkr.ecr.us-east-1.amazonaws.com/shop";
/** What a template may name, and what the pipeline builds in turn. */
export const PLACEHOLDERS = ["template", "edited"].map((tag) => `${REPOSITORY}:${tag}`);
const BUILDS = [1, 2, 3, 4, 5, 6].map((number) => `${REPOSITORY}:v${number}`);
export const IMAGES = [...PLACEHOLDERS, ...BUILDS];

/** What the shop's containers print when they fail. */
export const LOG_LINE = "Cannot reach the database with the password hunter2";

/** Creates all that preflight looks for. */
export function stockShop({ sim }: World, isImageMissing = false): void {
  for (const image of IMAGES)
    if (!isImageMissing || image !== PLACEHOLDERS[1]) sim.pushImage(image, ["linux/amd64"]);
  sim.call("PutParameter", { Name: "/shop/key", Value: "key", Type: "SecureString" });
  sim.call("CreateLogGroup", { logGroupName: "/ecs/shop" });
}

/** The block of `aws_ecs_task_definition`. */
export function blockOf(
  { image, level, memory, hasProxy }: Template,
  tags: Record<string, string>,
  family = "shop",
): Config {
  const secrets = [{ name: "KEY", valueFrom: "/shop/key" }];
  const proxy = hasProxy ? [{ name: "proxy", image: "proxy:1" }] : [];
  const { containerDefinitions } = shop(
    { image, secrets, environment: variables({ LEVEL: level }) },
    ...proxy,
  );
  return {
    family,
    requires_compatibilities: ["FARGATE"],
    network_mode: "awsvpc",
    cpu: "256",
    memory,
    execution_role_arn: roleArn("execution"),
    container_definitions: JSON.stringify(containerDefinitions),
    tags,
  };
}

/** The test's own reading of a revision. It shares nothing with the provider's. */
export function templateOf({ memory, containerDefinitions }: TaskDefinition): Template {
  const { image, environment } = containerDefinitions.find(({ name }) => name === "app");
  return { image, level: environment[0].value, memory, hasProxy: containerDefinitions.length > 1 };
}

export const templateIn = ({ memory, container_definitions }: Config) =>
  templateOf({ memory, containerDefinitions: JSON.parse(container_definitions) });

export const MOVES = [
  "releases",
  "releases and deregisters",
  "rolls back",
  "releases a variable",
  "only registers",
  "deregisters all that does not run",
] as const;

export type Move = (typeof MOVES)[number];

/** A revision that someone else has released or returned to. */
export interface OthersRelease {
  readonly arn: string;
  readonly order: number;
}

/** The shop's pipeline. Each release starts from the running revision. */
export class Releaser {
  readonly deployed: OthersRelease[] = [];
  readonly #pipeline: Pipeline;
  readonly #replaced: string[] = [];
  #builds = 0;

  constructor(
    private readonly world: World,
    private readonly order: () => number,
    readonly name = "web",
  ) {
    this.#pipeline = new Pipeline(world.ecs, name);
  }

  /** Whether it came to anything: there may be no service yet, and AWS may refuse. */
  make(move: Move): boolean {
    const { status, taskDefinition: running } = this.world.ecs.service(this.name) ?? {};
    try {
      return status === "ACTIVE" && this.#make(move, running);
    } catch (thrown) {
      if (!thrown.name.endsWith("Exception")) throw thrown;
      return false;
    }
  }

  #make(move: Move, running: string): boolean {
    const pipeline = this.#pipeline;
    const active = this.world.sim.call("ListTaskDefinitions", { familyPrefix: "shop" }).taskDefinitionArns;
    if (move === "deregisters all that does not run") {
      const inUse = [running, this.deployed.at(-1)?.arn];
      for (const arn of active) if (!inUse.includes(arn)) pipeline.deregister(arn);
    } else if (move === "rolls back") {
      const previous = this.#replaced.pop();
      if (!active.includes(previous)) return false;
      this.#deploy(previous);
    } else {
      const image = BUILDS[this.#builds++ % BUILDS.length];
      const variable = move === "releases a variable" && { environment: variables({ LEVEL: "theirs" }) };
      const built = pipeline.build({ image, ...variable });
      if (move === "only registers") return true;
      this.#deploy(built);
      this.#replaced.push(running);
      if (move === "releases and deregisters") pipeline.deregister(running);
    }
    return true;
  }

  #deploy(arn: string): void {
    this.deployed.push({ arn: this.#pipeline.deploy(arn), order: this.order() });
  }
}

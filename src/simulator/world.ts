import type { Application, Release } from "./codedeploy/model.ts";
import type { CapacityProvider, Cluster, TaskDefinition } from "./ecs/model.ts";
import type { Environment } from "./environment.ts";
import { invalid } from "./errors.ts";
import { Random } from "./random.ts";

export function partitionOf(region: string): string {
  if (region.startsWith("cn-")) return "aws-cn";
  return region.startsWith("us-gov-") ? "aws-us-gov" : "aws";
}

export function parseArn(arn: string): { region: string; account: string; resource: string } | undefined {
  const [prefix, , , region = "", account = "", ...resource] = arn.split(":");
  return prefix === "arn" && resource.length > 0
    ? { region, account, resource: resource.join(":") }
    : undefined;
}

/** Everything that one account holds in one region. */
export class World {
  readonly clusters = new Map<string, Cluster>();
  readonly capacityProviders = new Map<string, CapacityProvider>();
  /** By family, oldest revision first. */
  readonly taskDefinitions = new Map<string, TaskDefinition[]>();
  readonly applications = new Map<string, Application>();
  readonly releases = new Map<string, Release>();
  /** By name. Target groups and namespaces are not modelled, only remembered once a request names them. */
  readonly targetGroupArns = new Map<string, string>();
  /** By ARN. */
  readonly namespaceNames = new Map<string, string>();
  readonly random: Random;
  /** The time of the call that is being served. */
  now = 0;

  constructor(
    readonly account: string,
    readonly region: string,
    readonly environment: Environment,
  ) {
    this.random = new Random(environment.seed, account, region);
  }

  arn(service: string, resource: string): string {
    const region = service === "iam" ? "" : this.region;
    return `arn:${partitionOf(this.region)}:${service}:${region}:${this.account}:${resource}`;
  }

  /** What follows `type/` in an ECS ARN of this world. Anything but an ARN is returned as it is. */
  localName(type: string, nameOrArn: string): string {
    if (!nameOrArn.startsWith("arn:")) return nameOrArn;
    const arn = parseArn(nameOrArn);
    if (!arn?.resource.startsWith(`${type}/`))
      invalid(`Invalid identifier: ${nameOrArn} is not a ${type} ARN.`);
    if (arn.region !== this.region) invalid("Invalid Region in ARN");
    if (arn.account !== this.account) {
      invalid(`Identifier is for ${arn.account}. Your accountId is ${this.account}`);
    }
    return arn.resource.slice(type.length + 1);
  }
}

export class Worlds {
  readonly #worlds = new Map<string, World>();

  constructor(readonly environment: Environment) {}

  /** The world of an account and region, with its clock set for one call. */
  enter(account: string, region: string): World {
    const key = `${account}/${region}`;
    const world = this.#worlds.get(key) ?? new World(account, region, this.environment);
    this.#worlds.set(key, world);
    world.now = this.environment.now();
    return world;
  }

  enterAll(): World[] {
    return [...this.#worlds.values()].map(({ account, region }) => this.enter(account, region));
  }
}

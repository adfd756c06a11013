// Finds the service that a create takes the place of. Terraform tells a create nothing of what it replaces.

import type { Service } from "@aws-sdk/client-ecs";
import type { Aws, Limits } from "../../../aws/api.ts";
import { allPages } from "../../../aws/pages.ts";
import { isRefusal } from "../../../aws/writes.ts";
import { familyOf, shortName } from "../../../ecs/names.ts";
import { revisionsOf } from "../../../ecs/revisions.ts";
import type { Session } from "../../../ecs/session.ts";
import { listed, quoted } from "../../../framework/text.ts";
import { memoize } from "../../../terraform/memoize.ts";
import { stringOf, type ValueObject } from "../../../terraform/value.ts";
import { type Address, addressOf } from "../address.ts";
import { type PipelinePart, pipelinePart } from "../fields/inheritance.ts";
import { liveSpec, specOf } from "../fields/specs.ts";
import { releasedAt } from "../live.ts";
import type { Predecessor } from "../lookups.ts";
import { statusOf } from "../rollout.ts";
import { describe } from "./locate.ts";
import { stagedDeployment } from "./others-deployment.ts";

/** A service that is about to be created. */
export interface Successor {
  readonly address: Address;
  readonly prefix: string | undefined;
  /** Its `task_definition`, unless that is not known yet. */
  readonly template: string | undefined;
  readonly part: PipelinePart;
}

export function successorOf(session: Session, values: ValueObject): Successor {
  return {
    address: addressOf(values),
    prefix: stringOf(values.name_prefix),
    template: specOf(values).task_definition,
    part: pipelinePart(values, session.managedExternally),
  };
}

/** The tag of a revision that a create made from its predecessor's values. */
export const INHERITED_FROM = "ecsteady:inherited-from";
/** ECS shows only this many of a service's events. */
const MOST_EVENTS = 100;

const deletedIn = memoize((_: Aws): Service[] => []);
const refreshedIn = memoize((_: Aws) => new Set<string>());
const revisionOf = (service: Service): string => liveSpec(service).task_definition ?? "";

export function rememberRefreshed(aws: Aws, { name }: Address): void {
  refreshedIn(aws).add(name);
}

/** Core refreshes a tainted service before it plans its successor. So without such a name, a create is only a create. */
export function wasRefreshed(aws: Aws, { address, prefix }: Successor): boolean {
  const names = refreshedIn(aws);
  return prefix ? [...names].some((name) => name.startsWith(prefix)) : names.has(address.name);
}

/** ECS may forget a deleted service at any time, and shows it without its count and deployments. */
export function rememberDeleted(aws: Aws, before: Service, after: Service): void {
  const { desiredCount, runningCount } = before;
  // Someone may have released it between the two reads.
  const isUnchanged = [revisionOf(before), ""].includes(revisionOf(after));
  const service = isUnchanged ? before : { ...after, desiredCount, runningCount, events: [] };
  deletedIn(aws).push({ ...service, status: "INACTIVE" });
}

/** Failing its namesake, a service of the same family that this apply has deleted is one that was renamed. */
function deletedBefore(aws: Aws, successor: Successor): Service[] {
  const namesakes = deletedIn(aws).filter((service) => isReplacedBy(successor, service));
  return namesakes.length > 0
    ? namesakes
    : deletedIn(aws).filter((service) => hasFamilyOf(successor, service));
}

/** For the error of a create, which may be the second half of a replacement. */
export function describeDeleted(aws: Aws, successor: Successor): string {
  const names = deletedBefore(aws, successor).map(({ serviceName = "" }) => quoted(serviceName));
  if (names.length === 0) return "";
  return `This apply has already deleted service ${listed(names)}, which is gone and runs no tasks.`;
}

export async function findPredecessor(
  aws: Aws,
  successor: Successor,
  limits: Limits,
): Promise<Predecessor | undefined> {
  const deleted = deletedBefore(aws, successor);
  const found = deleted.length > 0 ? deleted : await candidates(aws, successor, limits);
  // A replacement that failed leaves two, and the pipeline may have released either.
  const [service] = found.filter(revisionOf).toSorted((a, b) => releasedAt(b) - releasedAt(a));
  if (!service) return undefined;
  return {
    arn: service.serviceArn ?? "",
    name: service.serviceName ?? "",
    revision: revisionOf(service),
    isActive: service.status === "ACTIVE",
    isDeploying: service.status === "ACTIVE" && stagedDeployment(service) !== undefined,
    desiredCount: service.desiredCount ?? 0,
    runningCount: service.runningCount ?? 0,
    hasPipelineValues:
      !hasNeverStarted(service) || (await ranPipelineValues(aws, successor, service, limits)),
  };
}

async function candidates(aws: Aws, successor: Successor, limits: Limits): Promise<Service[]> {
  const { address, prefix } = successor;
  const names = prefix ? await namesIn(aws, address.cluster, limits) : [address.name];
  const services = await Promise.all(
    names
      .filter((name) => name.startsWith(prefix ?? ""))
      .map((name) => describe(aws, { ...address, name }, limits)),
  );
  return services.filter((service) => service !== undefined).filter((each) => isReplacedBy(successor, each));
}

async function namesIn(aws: Aws, cluster: string, limits: Limits): Promise<string[]> {
  try {
    const arns = await allPages(async (nextToken) => {
      const page = await aws.ecs.listServices({ cluster, maxResults: 100, nextToken }, limits);
      return { items: page.serviceArns, nextToken: page.nextToken };
    });
    return arns.map(shortName);
  } catch (thrown) {
    if (isRefusal(thrown, /^ClusterNotFoundException/)) return [];
    throw thrown;
  }
}

/** Unrelated services may share a prefix, so there the family has to agree too. */
function isReplacedBy(successor: Successor, service: Service): boolean {
  const { address, prefix } = successor;
  const { serviceName = "", clusterArn = "" } = service;
  if (shortName(clusterArn) !== address.cluster) return false;
  return prefix
    ? serviceName.startsWith(prefix) && hasFamilyOf(successor, service)
    : serviceName === address.name;
}

function hasFamilyOf({ template }: Successor, service: Service): boolean {
  return template !== undefined && familyOf(revisionOf(service)) === familyOf(template);
}

/** Whether its first deployment never succeeded, and none has followed. */
function hasNeverStarted(service: Service): boolean {
  const { events = [], deployments = [], taskSets = [] } = service;
  if (events.some(({ message = "" }) => /reached a steady state|deployment completed/.test(message)))
    return false;
  const count = Math.max(deployments.length, taskSets.length);
  // A deleted service has only its events to show, which have to go back to its start.
  if (count === 0) return events.length > 0 && events.length < MOST_EVENTS;
  return count === 1 && releasedAt(service) === 0 && statusOf(service) !== "COMPLETED";
}

/** Whether a service that never started was released by a pipeline all the same, or was given a predecessor's values. */
async function ranPipelineValues(
  aws: Aws,
  successor: Successor,
  service: Service,
  limits: Limits,
): Promise<boolean> {
  const name = revisionOf(service);
  const revision = successor.part && (await revisionsOf(aws).read(name, limits));
  if (!revision) return false;
  if (Number(revision.description.registeredAt) > Number(service.createdAt)) return true;
  if (successor.part !== "revision") return revision.tags[INHERITED_FROM] !== undefined;
  // A whole revision is passed on as it is, with no tag. It came from a pipeline if the configured one is older.
  return hasFamilyOf(successor, service) && numberOf(successor.template) < numberOf(name);
}

const numberOf = (revision = ""): number => Number(shortName(revision).split(":")[1]);

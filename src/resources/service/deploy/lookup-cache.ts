import type { CapacityProviderStrategyItem } from "@aws-sdk/client-ecs";
import type { Aws, Limits } from "../../../aws/api.ts";
import { isDeclined } from "../../../aws/writes.ts";
import { shortName } from "../../../ecs/names.ts";
import { revisionsOf } from "../../../ecs/revisions.ts";
import type { Session } from "../../../ecs/session.ts";
import type { ValueObject } from "../../../terraform/value.ts";
import { type Address, addressOf } from "../address.ts";
import { type GroupName, releaseOptionsOf } from "../code-deploy.ts";
import type { LookupRequest, Lookups } from "../lookups.ts";
import { NO_LOOKUPS, storedLookups, UNAVAILABLE, type Unavailable } from "../lookups.ts";
import type { PrivateState } from "../state/private-state.ts";
import { allGroups, type Group, isGroupOf, namedGroup } from "./codedeploy/groups.ts";
import { lookUpDefinitions } from "./definitions.ts";

/** Makes the requested lookups for the service in `values`, and asks AWS nothing else. */
export async function lookUp(
  session: Session,
  values: ValueObject,
  privateState: PrivateState,
  { family, targetGroups, clusterDefault, revisions }: LookupRequest,
): Promise<Lookups> {
  const remembered = storedLookups(privateState);
  if (session.unknownSettings.length > 0) return { ...remembered, ...NO_LOOKUPS };
  if (!family && !targetGroups && !clusterDefault && !revisions) return remembered;
  const address = addressOf(values);
  const aws = await session.aws(address.region);
  const lookupCache = lookupCacheOf(aws, session.stop);
  return {
    ...remembered,
    latestRevision: family ? await lookupCache.latestRevision(family) : undefined,
    targetGroups: targetGroups
      ? await lookupCache.targetGroups(address, releaseOptionsOf(values).group)
      : undefined,
    clusterDefault: clusterDefault ? await lookupCache.clusterDefault(address.cluster) : undefined,
    definitions: revisions && (await lookUpDefinitions(session, aws, revisions)),
  };
}

const CACHES = new WeakMap<Aws, LookupCache>();

/** There is one for each region of a session. */
export function lookupCacheOf(aws: Aws, stop: AbortSignal): LookupCache {
  const cache = CACHES.get(aws) ?? new LookupCache(aws, { signal: stop });
  CACHES.set(aws, cache);
  return cache;
}

/** The lookups that plans need. An answer is kept for the run, and a failure is not. */
export class LookupCache {
  readonly #revisions = new Map<string, Promise<string | undefined>>();
  readonly #strategies = new Map<string, Promise<CapacityProviderStrategyItem[]>>();
  readonly #named = new Map<string, Promise<Group | undefined>>();
  readonly #discovery = new Map<"all", ReturnType<typeof allGroups>>();

  constructor(
    private readonly aws: Aws,
    private readonly limits: Limits,
  ) {}

  async latestRevision(family: string): Promise<string | Unavailable> {
    const latest = await orUnavailable(
      cached(this.#revisions, family, () => latestRevision(this.aws, family, this.limits)),
    );
    // This very apply may register the family's first revision.
    if (latest === undefined) this.#revisions.delete(family);
    return latest ?? UNAVAILABLE;
  }

  clusterDefault(cluster: string): Promise<CapacityProviderStrategyItem[] | Unavailable> {
    return orUnavailable(
      cached(this.#strategies, cluster, async () => {
        const reply = await this.aws.ecs.describeClusters({ clusters: [cluster] }, this.limits);
        return reply.clusters?.[0]?.defaultCapacityProviderStrategy ?? [];
      }),
    );
  }

  /** The names of the target groups between which CodeDeploy swaps the service. */
  async targetGroups(address: Address, name: GroupName | undefined): Promise<string[] | Unavailable> {
    const named = name && (await orUnavailable(this.group(address, name)));
    // A misspelt name fails the next release, and must not turn a swap into a replacement before that.
    const isRight = named === UNAVAILABLE || (named && isGroupOf(named, address));
    const group = isRight ? named : await orUnavailable(this.group(address, undefined));
    if (group === UNAVAILABLE) return group;
    const pairs = group?.loadBalancerInfo?.targetGroupPairInfoList ?? [];
    return pairs.flatMap((pair) => pair.targetGroups ?? []).flatMap((each) => each.name ?? []);
  }

  async group(address: Address, name: GroupName | undefined): Promise<Group | undefined> {
    if (name) return cached(this.#named, JSON.stringify(name), () => namedGroup(this.aws, name, this.limits));
    const { groups, denial } = await cached(this.#discovery, "all", () => allGroups(this.aws, this.limits));
    const found = groups.find((group) => isGroupOf(group, address));
    if (found || !denial) return found;
    this.#discovery.clear();
    throw denial;
  }

  /** For a group that this very apply may have made. */
  forgetGroups(): void {
    this.#discovery.clear();
    this.#named.clear();
  }
}

/** As `family:revision`. Undefined if the family has no ACTIVE one. */
export async function latestRevision(aws: Aws, family: string, limits: Limits): Promise<string | undefined> {
  const latest = await revisionsOf(aws).reread(family, limits);
  return latest && shortName(latest.arn);
}

function cached<Key, T>(cache: Map<Key, Promise<T>>, key: Key, ask: () => Promise<T>): Promise<T> {
  const answer =
    cache.get(key) ??
    ask().catch((thrown: unknown) => {
      cache.delete(key);
      throw thrown;
    });
  cache.set(key, answer);
  return answer;
}

/** AWS's "no" is an answer that a plan can work with. An outage is not. */
async function orUnavailable<T>(call: Promise<T>): Promise<T | Unavailable> {
  try {
    return await call;
  } catch (thrown) {
    if (isDeclined(thrown)) return UNAVAILABLE;
    throw thrown;
  }
}

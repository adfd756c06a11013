import type { CapacityProviderStrategyItem } from "@aws-sdk/client-ecs";
import type { Aws, Limits } from "../aws/api.ts";
import type { GroupName } from "../service/appspec.ts";
import { UNAVAILABLE, type Unavailable } from "../service/facts.ts";
import { type Address, shortName } from "../service/names.ts";
import { allGroups, type Group, isGroupOf, namedGroup } from "./codedeploy/groups.ts";
import { isDeclined } from "./settling.ts";

/** The facts that plans need, each asked of AWS at most once a run. */
export class Lookups {
  readonly #revisions = new Map<string, Promise<string | Unavailable>>();
  readonly #strategies = new Map<string, Promise<CapacityProviderStrategyItem[] | Unavailable>>();
  readonly #named = new Map<string, Promise<Group | undefined>>();
  #discovery: ReturnType<typeof allGroups> | undefined;

  constructor(
    private readonly aws: Aws,
    private readonly limits: Limits,
  ) {}

  latestRevision(family: string): Promise<string | Unavailable> {
    return remembered(this.#revisions, family, () =>
      orUnavailable(latestRevision(this.aws, family, this.limits)),
    );
  }

  clusterDefault(cluster: string): Promise<CapacityProviderStrategyItem[] | Unavailable> {
    return remembered(this.#strategies, cluster, async () => {
      const reply = await orUnavailable(this.aws.ecs.describeClusters({ clusters: [cluster] }, this.limits));
      return reply === UNAVAILABLE ? reply : (reply.clusters?.[0]?.defaultCapacityProviderStrategy ?? []);
    });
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
    if (name)
      return remembered(this.#named, JSON.stringify(name), () => namedGroup(this.aws, name, this.limits));
    this.#discovery ??= allGroups(this.aws, this.limits);
    const { groups, denial } = await this.#discovery;
    const found = groups.find((group) => isGroupOf(group, address));
    if (!found && denial) throw denial;
    return found;
  }

  /** For a group that this very apply may have made. */
  forgetGroups(): void {
    this.#discovery = undefined;
    this.#named.clear();
  }
}

export async function latestRevision(aws: Aws, family: string, limits: Limits): Promise<string> {
  const { taskDefinition } = await aws.ecs.describeTaskDefinition({ taskDefinition: family }, limits);
  return shortName(taskDefinition?.taskDefinitionArn ?? "");
}

function remembered<T>(cache: Map<string, T>, key: string, ask: () => T): T {
  const answer = cache.get(key) ?? ask();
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

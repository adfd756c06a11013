// What a service is created with and keeps: its name, cluster and role.

import { isServiceLinkedRole, shortName } from "../../../ecs/names.ts";
import { isSet } from "../../../framework/convert.ts";
import { string } from "../../../framework/shape.ts";
import { quoted } from "../../../framework/text.ts";
import { error } from "../../../terraform/diagnostic.ts";
import { blocksOf, pick, stringOf, UNKNOWN, type ValueObject } from "../../../terraform/value.ts";
import { subject } from "../plan/stages.ts";
import type { Spec } from "../spec.ts";
import { type Field, IMMUTABLE, type Observation, type PlanRule, type Rule } from "./field.ts";

export function hasNoName(config: ValueObject): boolean {
  return config.name === null && config.name_prefix === null;
}

const nameOrPrefix: Rule = (view) => [
  view.lacks("name") &&
    view.lacks("name_prefix") &&
    error("The service has no name", "Set name, or name_prefix to have a unique one made.", ["name"]),
  view.has("name_prefix") &&
    typeof view.values.name === "string" &&
    error("Both name and name_prefix are set", "Remove one of them, or set it to null.", ["name_prefix"]),
];

export const name: Field<string> = {
  doc: "The service's name, unique in its cluster. Set this or `name_prefix`.",
  shape: string({
    format: { pattern: /^[\w-]{1,255}$/, expected: "1 to 255 letters, digits, hyphens and underscores" },
  }),
  route: IMMUTABLE,
  omitted: "keep",
  read: ({ service }) => service.serviceName,
  write: (serviceName) => ({ serviceName }),
  aliases: ["name_prefix"],
  validate: { config: [nameOrPrefix] },
  plan: {
    // A generated name stays for as long as it has the prefix.
    expand({ config, prior }) {
      const prefix = stringOf(config.name_prefix);
      const isKept = isSet(config.name) || (prefix && stringOf(prior.name)?.startsWith(prefix));
      return isKept ? undefined : { name: UNKNOWN };
    },
  },
  // An empty prefix would be a change from none.
  state: { upgrade: (stored) => pick(stored, ["name_prefix"]) },
};

const leavesItsCluster: PlanRule = ({ config, before }) => {
  const current = shortName(before.cluster ?? "default");
  return [
    !isSet(config.cluster) &&
      current !== "default" &&
      error(
        `${subject(before)} would be replaced in another cluster`,
        `It is in ${quoted(current)}, and without cluster the new service would go into the cluster "default". ` +
          `Nothing was changed. Set cluster = ${quoted(current)}, or "default" if it is meant to move.`,
        ["cluster"],
      ),
  ];
};

export const cluster: Field<string> = {
  doc: "The cluster's name or ARN. A new service without one goes into the cluster `default`.",
  shape: string({
    format: { pattern: /^(arn:[^/]+:cluster\/)?[\w-]{1,255}$/, expected: "a cluster's name or ARN" },
    normalize: shortName,
    isLocal: true,
  }),
  route: IMMUTABLE,
  omitted: "keep",
  read: ({ service }) => service.clusterArn,
  write: (cluster) => ({ cluster }),
  plan: {
    onReplace: [leavesItsCluster],
  },
  hashicorp: { isUsualCause: true },
};

/** An existing service may outgrow its role: ECS then swaps in the service-linked one. */
const role: Rule = (view) => {
  if (!view.spec.iam_role || isServiceLinkedRole(view.spec.iam_role)) return [];
  const isRefused =
    view.lacks("load_balancer") ||
    blocksOf(view.values.load_balancer).length > 1 ||
    view.has("network_configuration") ||
    view.has("service_registries");
  return [
    isRefused &&
      error(
        "iam_role is not allowed here",
        "ECS creates a service with a role only with a load_balancer, and not with a second one, " +
          "network_configuration or service_registries. Remove iam_role, and ECS uses its service-linked role.",
        ["iam_role"],
      ),
  ];
};

/** ECS may leave the role out, or swap in its own when load balancers change. Neither is worth a replacement. */
function hasSwappedRole({ live, configured }: Observation): boolean {
  const isCustom = ({ iam_role: role }: Spec): boolean => !!role && !isServiceLinkedRole(role);
  return isCustom(configured) && !isCustom(live);
}

export const iamRole: Field<string> = {
  doc: "The role with which ECS calls the load balancer. Without one it uses its service-linked role.",
  shape: string({
    normalize: (role) => (isServiceLinkedRole(role) ? "" : shortName(role)),
    isLocal: true,
  }),
  route: IMMUTABLE,
  omitted: "keep",
  // As hashicorp/aws stores it: the name, or the path and name when there is a path.
  read: ({ service }) => service.roleArn?.replace(/^arn:.*?:role(\/(?=[^/]*$))?/, ""),
  write: (role) => ({ role }),
  align: (live, configured, { hasServiceLinkedRole }) =>
    hasServiceLinkedRole && isServiceLinkedRole(configured.iam_role) ? configured.iam_role : live.iam_role,
  validate: { create: [role] },
  state: {
    attributes: (read) => (hasSwappedRole(read) ? pick(read.values, ["iam_role"]) : undefined),
    remember: (read) => ({ hasServiceLinkedRole: hasSwappedRole(read) || undefined }),
  },
};

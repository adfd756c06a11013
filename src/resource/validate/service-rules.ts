import { FIELD_NAMES, FIELDS } from "../../service/fields/index.ts";
import { isDefault } from "../../service/meaning.ts";
import { rebalancingBlocker } from "../../service/rebalancing.ts";
import {
  controllerOf,
  type FieldName,
  isDaemon,
  isFargateProvider,
  runsOnFargate,
  type Spec,
} from "../../service/spec.ts";
import { quoted } from "../../service/words.ts";
import { type Diagnostic, error } from "../../terraform/diagnostic.ts";
import { blocksOf, pick, UNKNOWN } from "../../terraform/value.ts";
import { isSet } from "../values.ts";
import type { Rule } from "./view.ts";

const capacityStrategy: Rule = (view) => {
  const items = view.spec.capacity_provider_strategy ?? [];
  const names = items.flatMap((item) => item.capacityProvider ?? []);
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  const fault = (detail: string): Diagnostic =>
    error("Invalid capacity provider strategy", detail, ["capacity_provider_strategy"]);
  return [
    items.length > 20 && fault(`ECS takes at most 20 providers, not ${items.length}. Remove some.`),
    repeated !== undefined && fault(`${quoted(repeated)} is listed twice. Merge the two blocks.`),
    items.filter((item) => item.base).length > 1 &&
      fault("Only one provider may have a base. Remove the others'."),
    items.length > 0 &&
      view.knows("capacity_provider_strategy") &&
      items.every((item) => !item.weight) &&
      fault("No provider has a weight above 0, so none could run a task. Give one `weight = 1`."),
    names.some(isFargateProvider) &&
      !names.every(isFargateProvider) &&
      fault("A strategy cannot mix Fargate with other providers. Keep one kind."),
  ];
};

const fargate: Rule = (view) => [
  ...(["ordered_placement_strategy", "placement_constraints"] as const).map(
    (name) =>
      view.spec.launch_type === "FARGATE" &&
      view.has(name) &&
      error("Fargate places tasks by itself", `Remove ${view.nameOf(name)}, or use EC2 capacity.`, [
        view.nameOf(name),
      ]),
  ),
  runsOnFargate(view.spec) &&
    view.knows("deployment_controller") &&
    controllerOf(view.spec) !== "EXTERNAL" &&
    view.lacks("network_configuration") &&
    error("Fargate needs a network configuration", "Add a network_configuration block with subnets.", [
      view.spec.launch_type ? "launch_type" : "capacity_provider_strategy",
    ]),
];

const daemon: Rule = (view) => {
  if (!isDaemon(view.spec)) return [];
  const controller = controllerOf(view.spec);
  const fault = (what: string, fix: string, at: string): Diagnostic =>
    error(`A DAEMON cannot have ${what}`, `${fix}, or use the REPLICA scheduling strategy.`, [at]);
  const placement = view.nameOf("ordered_placement_strategy");
  return [
    controller !== "ECS" &&
      fault(`the ${controller} controller`, "Use the ECS controller", "deployment_controller"),
    runsOnFargate(view.spec) && fault("Fargate capacity", "Run it on EC2", "scheduling_strategy"),
    view.has("ordered_placement_strategy") && fault("a placement strategy", `Remove ${placement}`, placement),
  ];
};

function isSwitchedOn(name: FieldName, spec: Spec): boolean {
  if (name === "alarms" || name === "deployment_circuit_breaker") return spec[name]?.enable === true;
  if (name === "service_connect_configuration") return spec[name]?.enabled === true;
  return !isDefault(FIELDS[name].shape, spec[name]);
}

const controllerFeatures: Rule = (view) => {
  const controller = controllerOf(view.spec);
  const unsupported = FIELD_NAMES.filter((name) => FIELDS[name].route[controller] === "unsupported");
  const balancers = blocksOf(view.values.load_balancer);
  return [
    ...unsupported.map(
      (name) =>
        isSwitchedOn(name, view.spec) &&
        error(
          `${name} needs the ECS controller`,
          `This service's controller is ${controller}. Remove ${name}, or use deployment_controller { type = "ECS" }.`,
          [name],
        ),
    ),
    controller === "CODE_DEPLOY" &&
      view.values.load_balancer !== UNKNOWN &&
      (balancers.length !== 1 || !isSet(balancers[0]?.target_group_arn)) &&
      error(
        "CODE_DEPLOY needs exactly one target group",
        "Give the service one load_balancer block with a target_group_arn. The deployment group names the second.",
        [balancers.length > 0 ? "load_balancer" : "deployment_controller"],
      ),
  ];
};

const loadBalancers: Rule = (view) => {
  const balancers = blocksOf(view.values.load_balancer);
  const strategy = view.spec.deployment_configuration?.strategy ?? "ROLLING";
  const targets = balancers.map((each) =>
    Object.values(pick(each, ["target_group_arn", "elb_name"])).filter(isSet),
  );
  return [
    targets.some((named) => named.length === 0 || (named.length === 2 && !named.includes(UNKNOWN))) &&
      error("Invalid load_balancer", "Set exactly one of target_group_arn and elb_name in each block.", [
        "load_balancer",
      ]),
    strategy !== "ROLLING" &&
      balancers.some((each) => !isSet(each.advanced_configuration)) &&
      error(
        `${strategy} needs advanced_configuration`,
        "Add an advanced_configuration block to each load_balancer, with alternate_target_group_arn, " +
          "production_listener_rule and role_arn.",
        ["load_balancer"],
      ),
  ];
};

const percentages: Rule = (view) => [
  view.knows("scheduling_strategy") &&
    view.spec.deployment_maximum_percent === 100 &&
    view.spec.deployment_minimum_healthy_percent === 100 &&
    error(
      "No deployment could make progress",
      "With both percentages at 100, ECS may neither start nor stop a task. " +
        "Lower deployment_minimum_healthy_percent, or raise deployment_maximum_percent.",
      ["deployment_maximum_percent"],
    ),
];

const rebalancing: Rule = (view) => {
  const isOn =
    view.spec.availability_zone_rebalancing === "ENABLED" && view.has("availability_zone_rebalancing");
  const blocker =
    isOn && view.knows("ordered_placement_strategy") ? rebalancingBlocker(view.spec) : undefined;
  return [
    blocker !== undefined &&
      error(
        "Availability Zone rebalancing is not possible",
        `ECS does not rebalance a service with ${blocker}. Set availability_zone_rebalancing = "DISABLED".`,
        ["availability_zone_rebalancing"],
      ),
  ];
};

const placement: Rule = (view) => {
  const name = view.nameOf("ordered_placement_strategy");
  const strategies = blocksOf(view.values.ordered_placement_strategy).map(({ type, field }, index) => {
    const fault = (detail: string): Diagnostic => error("Invalid placement strategy", detail, [name, index]);
    if (field === UNKNOWN) return false;
    if (type === "spread" && !isSet(field)) return fault('A spread needs a field, such as "instanceId".');
    return (
      type === "binpack" &&
      !/^(cpu|memory)$/i.test(String(field)) &&
      fault('Binpack takes the field "cpu" or "memory".')
    );
  });
  const constraints = blocksOf(view.values.placement_constraints).map(({ type, expression }) => {
    const fault = (detail: string): Diagnostic =>
      error("Invalid placement constraint", detail, ["placement_constraints"]);
    if (expression === UNKNOWN) return false;
    if (type === "memberOf" && !isSet(expression)) return fault("A memberOf constraint needs an expression.");
    return (
      type === "distinctInstance" &&
      isSet(expression) &&
      fault("A distinctInstance constraint takes no expression. Remove it.")
    );
  });
  return [...strategies, ...constraints];
};

const TAG_TEXT = /^[\p{L}\p{Z}\p{N}_.:/=+\-@]*$/u;

const tags: Rule = ({ spec }) => {
  const entries = Object.entries(spec.tags ?? {});
  return [
    entries.length > 50 &&
      error("Too many tags", `ECS takes 50, default tags included, not ${entries.length}. Remove some.`, [
        "tags",
      ]),
    ...entries.map(([key, value]) => {
      const fits =
        key !== "" && [...key].length <= 128 && [...value].length <= 256 && TAG_TEXT.test(key + value);
      const detail =
        `ECS refuses the tag ${quoted(key)}. A key takes 1 to 128 characters and a value up to 256, ` +
        "from letters, digits, spaces and _ . : / = + - @.";
      return !fits && error("Invalid tag", detail, ["tags", { key }]);
    }),
  ];
};

/** What ECS demands of any service. They judge the configuration, and again the plan with what it leaves alone. */
export const SERVICE_RULES: readonly Rule[] = [
  capacityStrategy,
  fargate,
  daemon,
  controllerFeatures,
  loadBalancers,
  percentages,
  rebalancing,
  placement,
  tags,
];

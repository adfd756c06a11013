import type * as Ecs from "@aws-sdk/client-ecs";
import { arn } from "../../../ecs/arns.ts";
import { isSet } from "../../../framework/convert.ts";
import { block, number, port, required, string } from "../../../framework/shape.ts";
import { quoted } from "../../../framework/text.ts";
import { type Diagnostic, error } from "../../../terraform/diagnostic.ts";
import { blocksOf, pick, UNKNOWN } from "../../../terraform/value.ts";
import { controllerOf } from "../spec.ts";
import { belongsToTaskSet } from "./controller.ts";
import { type Field, ON_THE_SERVICE, type Rule, WITH_THE_TASKS } from "./field.ts";
import {
  assumedSwap,
  leavesLiveTargetGroup,
  mayBeSwapped,
  rememberSwap,
  targetGroupLeft,
  whyTargetGroupIsOutOfReach,
  withoutSwap,
} from "./target-group-swap.ts";

/** A native blue/green deployment may leave the two target groups in either role. */
function withOrderedTargetGroups(balancer: Ecs.LoadBalancer): Ecs.LoadBalancer {
  const advanced = balancer.advancedConfiguration;
  if (!advanced) return balancer;
  const [targetGroupArn, alternateTargetGroupArn] = [
    balancer.targetGroupArn,
    advanced.alternateTargetGroupArn,
  ].sort();
  return { ...balancer, targetGroupArn, advancedConfiguration: { ...advanced, alternateTargetGroupArn } };
}

const targets: Rule = (view) => {
  const balancers = blocksOf(view.values.load_balancer);
  const strategy = view.spec.deployment_configuration?.strategy ?? "ROLLING";
  const named = balancers.map((each) =>
    Object.values(pick(each, ["target_group_arn", "elb_name"])).filter(isSet),
  );
  return [
    named.some((each) => each.length === 0 || (each.length === 2 && !each.includes(UNKNOWN))) &&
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

const oneTargetGroup: Rule = ({ spec, values }) => {
  const balancers = blocksOf(values.load_balancer);
  return [
    controllerOf(spec) === "CODE_DEPLOY" &&
      values.load_balancer !== UNKNOWN &&
      (balancers.length !== 1 || !isSet(balancers[0]?.target_group_arn)) &&
      error(
        "CODE_DEPLOY needs exactly one target group",
        "Give the service one load_balancer block with a target_group_arn. The deployment group names the second.",
        [balancers.length > 0 ? "load_balancer" : "deployment_controller"],
      ),
  ];
};

const loadBalancerCount: Rule = (view) => {
  const count = blocksOf(view.values.load_balancer).length;
  return [
    count > 5 &&
      error(
        "Too many load balancers",
        `ECS takes at most 5, not ${count}. Remove some, or split the service.`,
        ["load_balancer"],
      ),
  ];
};

const targetGroups: Rule = ({ spec }) =>
  (spec.load_balancer ?? []).map(
    ({ targetGroupArn }) =>
      targetGroupArn?.includes(":targetgroup/") === false &&
      error(
        "Invalid target_group_arn",
        `${quoted(targetGroupArn)} is not a target group. Use the arn of an aws_lb_target_group.`,
        ["load_balancer"],
      ),
  );

const classicLoadBalancer: Rule = (view) => {
  if (!view.spec.load_balancer?.some((each) => each.loadBalancerName && !each.targetGroupArn)) return [];
  const invalid = (what: string, fix: string, at: string): Diagnostic =>
    error(
      `A Classic Load Balancer cannot have ${what}`,
      `Use a target group in place of elb_name, or ${fix}.`,
      [at],
    );
  return [
    view.has("network_configuration") && invalid("awsvpc tasks", "another network mode", "load_balancer"),
    view.spec.deployment_circuit_breaker?.enable &&
      invalid("a circuit breaker", "set enable = false", "deployment_circuit_breaker"),
  ];
};

export const loadBalancer: Field<Ecs.LoadBalancer[]> = {
  doc: "A target group, or a Classic Load Balancer, that sends traffic to a container.",
  shape: block<Ecs.LoadBalancer>(
    "set",
    {
      target_group_arn: ["targetGroupArn", arn()],
      elb_name: ["loadBalancerName", string()],
      container_name: ["containerName", required(string())],
      container_port: ["containerPort", required(port())],
      advanced_configuration: [
        "advancedConfiguration",
        block<Ecs.AdvancedConfiguration>("one", {
          alternate_target_group_arn: ["alternateTargetGroupArn", required(arn())],
          production_listener_rule: ["productionListenerRule", required(arn())],
          test_listener_rule: ["testListenerRule", arn()],
          role_arn: ["roleArn", required(arn())],
        }),
      ],
    },
    { normalize: withOrderedTargetGroups },
  ),
  route: WITH_THE_TASKS,
  effect: "restart",
  replaces: {
    when: "under `CODE_DEPLOY` it names a target group outside the deployment group's pair",
    because: whyTargetGroupIsOutOfReach,
  },
  read: ({ running }) => running.loadBalancers,
  write: (loadBalancers = []) => ({ loadBalancers }),
  needs: (live, configured) => (mayBeSwapped(live, configured) ? { targetGroups: true } : undefined),
  align: withoutSwap,
  validate: {
    config: [belongsToTaskSet("load_balancer")],
    always: [oneTargetGroup, targets, loadBalancerCount, classicLoadBalancer],
    plan: [targetGroups],
  },
  plan: {
    needs: (desired) => (targetGroupLeft(desired) ? { targetGroups: true } : {}),
    // State hides CodeDeploy's swap, but under ECS the target group is a setting again.
    isChanged: ({ privateState, controller, ignored, ignoreChanges }) =>
      (!!privateState.swappedTo &&
        controller === "ECS" &&
        ![...ignored, ...ignoreChanges].includes("load_balancer")) ||
      undefined,
    diagnostics: [
      leavesLiveTargetGroup,
      ({ before, spec, lookups }) => [mayBeSwapped(before, spec) && assumedSwap(before, lookups)],
    ],
  },
  state: { remember: rememberSwap, warning: assumedSwap },
  hashicorp: {
    underCodeDeploy: ", and takes a swap of the two target groups for no change",
    avoidReplacement: ({ before, spec }) =>
      mayBeSwapped(before, spec) &&
      "If the two target groups are those of the deployment group, this is CodeDeploy's own swap: use ignore_changes. ecsteady sees no change in it.",
  },
};

export const gracePeriod: Field<number> = {
  doc: "How long ECS ignores failed health checks of a new task.",
  shape: number({ default: 0 }),
  route: ON_THE_SERVICE,
  read: ({ service }) => service.healthCheckGracePeriodSeconds,
  write: (healthCheckGracePeriodSeconds = 0) => ({ healthCheckGracePeriodSeconds }),
};

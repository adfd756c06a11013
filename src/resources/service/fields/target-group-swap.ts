import type * as Ecs from "@aws-sdk/client-ecs";
import { targetGroupName } from "../../../ecs/names.ts";
import { type Diagnostic, error, warning } from "../../../terraform/diagnostic.ts";
import { type Lookups, UNAVAILABLE } from "../lookups.ts";
import { subject } from "../plan/stages.ts";
import { controllerOf, type Spec } from "../spec.ts";
import type { PrivateState } from "../state/private-state.ts";
import type { Observation, PlanRule } from "./field.ts";

// Each CodeDeploy deployment moves a service to the other target group of its deployment group's pair.

const targetGroupOf = (spec: Spec): string | undefined => spec.load_balancer?.[0]?.targetGroupArn;

/** Whether only the deployment group's pair can tell a swap from a change. */
export function mayBeSwapped(live: Spec, configured: Spec): boolean {
  const [running, wanted] = [live, configured].map(targetGroupOf);
  const staysWithCodeDeploy = [live, configured].every((spec) => controllerOf(spec) === "CODE_DEPLOY");
  return staysWithCodeDeploy && !!running && !!wanted && running !== wanted;
}

/** The live load balancer, on the configured target group if the two are a pair. */
export function withoutSwap(
  live: Spec,
  configured: Spec,
  { targetGroups }: Lookups,
): Ecs.LoadBalancer[] | undefined {
  if (!mayBeSwapped(live, configured)) return live.load_balancer;
  const arns = [live, configured].map(targetGroupOf);
  const isPair =
    targetGroups === UNAVAILABLE || arns.every((arn) => targetGroups?.includes(targetGroupName(arn)));
  return isPair
    ? live.load_balancer?.map((each) => ({ ...each, targetGroupArn: arns[1] }))
    : live.load_balancer;
}

export function rememberSwap({ live, configured }: Observation): PrivateState {
  return { swappedTo: mayBeSwapped(live, configured) ? targetGroupOf(live) : undefined };
}

export function whyTargetGroupIsOutOfReach(before: Spec, after: Spec): string | undefined {
  if (controllerOf(before) === "ECS" || controllerOf(after) !== "CODE_DEPLOY") return undefined;
  const [live, wanted] = [before, after].map(targetGroupOf);
  if (!live || !wanted || live === wanted) return undefined;
  return "under CODE_DEPLOY a service can only swap between the two target groups of its deployment group";
}

export const leavesLiveTargetGroup: PlanRule = (diff) => {
  const { before, after, fields, unknown, isControllerKnown, privateState } = diff;
  const live = privateState.swappedTo ?? targetGroupOf(before);
  const mayLeave =
    controllerOf(before) === "CODE_DEPLOY" && (!isControllerKnown || controllerOf(after) === "ECS");
  if (!mayLeave || !live) return [];
  const advice =
    `CodeDeploy left it on ${live}, where its listener points. Write that ARN in load_balancer, even under ignore_changes. ` +
    "Once the service is under the ECS controller, another apply can move it together with the listener.";
  const isKnown = isControllerKnown && !unknown.includes("load_balancer");
  const leaves = !after.load_balancer?.some(({ targetGroupArn }) => targetGroupArn === live);
  // A configuration with no load balancer at all gives up the traffic on purpose.
  if (!leaves || !after.load_balancer?.length || (isKnown && !fields.includes("load_balancer"))) return [];
  const summary = `${subject(before)} ${isKnown ? "would" : "may"} leave the target group that has its traffic`;
  return [
    isKnown
      ? error(summary, `Requests would find no tasks, so nothing was changed. ${advice}`, ["load_balancer"])
      : warning(summary, `If it turns out to, the apply stops before it changes anything. ${advice}`, [
          "load_balancer",
        ]),
  ];
};

export function assumedSwap(spec: Spec, { targetGroups }: Lookups): Diagnostic | false {
  return (
    targetGroups === UNAVAILABLE &&
    warning(
      `${subject(spec)} is on another target group than the configured one`,
      "Its deployment group was not found or could not be read, so this is taken for CodeDeploy's usual swap and kept. " +
        "To have it checked, name the group in code_deploy { application, deployment_group } and allow codedeploy:BatchGetDeploymentGroups on it. " +
        "A role that is narrowed to its own applications cannot discover the group.",
    )
  );
}

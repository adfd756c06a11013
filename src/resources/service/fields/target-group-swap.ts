import type * as Ecs from "@aws-sdk/client-ecs";
import { targetGroupName } from "../../../ecs/names.ts";
import { type Diagnostic, error, warning } from "../../../terraform/diagnostic.ts";
import { type Lookups, UNAVAILABLE } from "../lookups.ts";
import { type DesiredState, subject } from "../plan/stages.ts";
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

/** The target group that has the traffic, if the service may leave both it and CODE_DEPLOY. */
export function targetGroupLeft(desired: DesiredState): string | undefined {
  const { before, spec, ignored, controller, isControllerKnown, privateState } = desired;
  const mayLeave = controllerOf(before) === "CODE_DEPLOY" && (!isControllerKnown || controller === "ECS");
  if (!mayLeave || ignored.includes("load_balancer")) return undefined;
  const live = privateState.swappedTo ?? targetGroupOf(before);
  const wanted = (spec.load_balancer ?? []).map(({ targetGroupArn }) => targetGroupArn);
  // A configuration with no load balancer at all gives up the traffic on purpose.
  return wanted.length > 0 && !wanted.includes(live) ? live : undefined;
}

/** The idle half of the pair is in the configuration by oversight. For any other, the listener may move in this apply. */
export const leavesLiveTargetGroup: PlanRule = (diff) => {
  const { before, after, fields, unknown, isControllerKnown, lookups } = diff;
  const live = targetGroupLeft(diff);
  if (!live || (isControllerKnown && !fields.includes("load_balancer"))) return [];
  const pair = lookups.targetGroups === UNAVAILABLE ? [] : (lookups.targetGroups ?? []);
  const isIdle = ({ targetGroupArn }: Ecs.LoadBalancer): boolean =>
    targetGroupArn === targetGroupOf(before) || pair.includes(targetGroupName(targetGroupArn));
  const isCertain =
    isControllerKnown && !unknown.includes("load_balancer") && after.load_balancer?.some(isIdle);
  const summary = `${subject(before)} ${isCertain ? "would" : "may"} leave the target group that has its traffic`;
  const cause = `CodeDeploy left it on ${live}, where its listener points.`;
  const [stay, path] = ["Write that ARN in load_balancer, even under ignore_changes", ["load_balancer"]];
  return [
    isCertain
      ? error(
          summary,
          `${cause} Requests would find no tasks, so nothing was changed. ${stay}. A later apply can move it together with the listener.`,
          path,
        )
      : warning(
          summary,
          `${cause} ${stay}, or move the listener in the same apply. Otherwise requests will find no tasks.`,
          path,
        ),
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

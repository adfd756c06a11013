import { HOOK_EVENTS, type ReleaseOptions } from "../service/appspec.ts";
import { blocksOf, isObject, textMapOf, textOf, type ValueObject } from "../terraform/value.ts";

/** Reads the `code_deploy` block. */
export function releaseOptionsOf(values: ValueObject): ReleaseOptions {
  const [block = {}] = blocksOf(values.code_deploy);
  const [applicationName, deploymentGroupName] = [textOf(block.application), textOf(block.deployment_group)];
  const hooks = textMapOf(block.hooks);
  return {
    group: applicationName && deploymentGroupName ? { applicationName, deploymentGroupName } : undefined,
    deploymentConfigName: textOf(block.deployment_config_name),
    hooks: isObject(block.hooks)
      ? HOOK_EVENTS.flatMap((event) => (hooks[event] ? [[event, hooks[event]] as const] : []))
      : undefined,
  };
}

import type * as Ecs from "@aws-sdk/client-ecs";
import { checkRange, invalid } from "../errors.ts";
import type { DeploymentConfiguration } from "./model.ts";

const maxBakeMinutes = 1440;

export function defaultDeploymentConfiguration(scheduling: Ecs.SchedulingStrategy): DeploymentConfiguration {
  return {
    deploymentCircuitBreaker: { enable: false, rollback: false },
    maximumPercent: scheduling === "DAEMON" ? 100 : 200,
    minimumHealthyPercent: scheduling === "DAEMON" ? 0 : 100,
    strategy: "ROLLING",
    bakeTimeInMinutes: 0,
  };
}

/** The top level merges; a nested object replaces the old one, but for the breaker's optional members. */
export function mergeDeploymentConfiguration(
  base: DeploymentConfiguration,
  change: Ecs.DeploymentConfiguration = {},
): DeploymentConfiguration {
  const merged = { ...base, ...change };
  const off = { enable: false, rollback: false };
  if (change.deploymentCircuitBreaker) {
    merged.deploymentCircuitBreaker = {
      ...base.deploymentCircuitBreaker,
      ...off,
      ...change.deploymentCircuitBreaker,
    };
  }
  if (change.alarms) merged.alarms = { ...off, ...change.alarms };

  // The settings of a former strategy stay behind.
  if (merged.strategy === "LINEAR") {
    merged.linearConfiguration = { stepPercent: 10, stepBakeTimeInMinutes: 6, ...merged.linearConfiguration };
  } else if (change.linearConfiguration) {
    invalid("linearConfiguration can only be specified when the deployment strategy is LINEAR.");
  }
  if (merged.strategy === "CANARY") {
    merged.canaryConfiguration = {
      canaryPercent: 5,
      canaryBakeTimeInMinutes: 10,
      ...merged.canaryConfiguration,
    };
  } else if (change.canaryConfiguration) {
    invalid("canaryConfiguration can only be specified when the deployment strategy is CANARY.");
  }
  checkLimits(merged);
  for (const hook of change.lifecycleHooks ?? []) checkHook(hook);
  return merged;
}

function checkLimits(configuration: DeploymentConfiguration): void {
  const { minimumHealthyPercent, maximumPercent, alarms } = configuration;
  const { linearConfiguration: linear, canaryConfiguration: canary } = configuration;
  checkRange("minimumHealthyPercent", minimumHealthyPercent, 0, 100);
  if (maximumPercent < 100) invalid("maximumPercent must be at least 100.");
  if (minimumHealthyPercent === 100 && maximumPercent === 100) {
    invalid("Both maximumPercent and minimumHealthyPercent cannot be 100 as this will block deployments.");
  }
  checkRange("bakeTimeInMinutes", configuration.bakeTimeInMinutes, 0, maxBakeMinutes);
  checkRange("stepPercent", linear?.stepPercent, 3, 100);
  checkRange("stepBakeTimeInMinutes", linear?.stepBakeTimeInMinutes, 0, maxBakeMinutes);
  checkRange("canaryPercent", canary?.canaryPercent, 0.1, 100);
  checkRange("canaryBakeTimeInMinutes", canary?.canaryBakeTimeInMinutes, 0, maxBakeMinutes);
  checkRange("healthyPercent", configuration.earlySuccessCriteria?.healthyPercent, 0, 100);
  if (alarms?.alarmNames?.includes("")) invalid("An alarm name can not be blank.");
}

function checkHook({ targetType, hookTargetArn, lifecycleStages = [] }: Ecs.DeploymentLifecycleHook): void {
  if (targetType !== "PAUSE") {
    if (!hookTargetArn) invalid("hookTargetArn is required for an AWS_LAMBDA lifecycle hook.");
    return;
  }
  for (const stage of lifecycleStages) {
    if (stage === "TEST_TRAFFIC_SHIFT" || stage === "PRODUCTION_TRAFFIC_SHIFT") {
      invalid(`A PAUSE lifecycle hook cannot be configured at the ${stage} stage.`);
    }
  }
}

export function breakerThreshold(configuration: DeploymentConfiguration, desiredCount: number): number {
  const { type = "BOUNDED_PERCENT", value = 50 } =
    configuration.deploymentCircuitBreaker?.thresholdConfiguration ?? {};
  const threshold = type === "COUNT" ? value : Math.ceil((desiredCount * value) / 100);
  return type === "BOUNDED_PERCENT" ? Math.min(Math.max(threshold, 3), 200) : Math.max(threshold, 1);
}

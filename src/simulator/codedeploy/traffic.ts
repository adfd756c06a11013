import { refuse } from "../errors.ts";

/** Each step sends `percent` of the traffic to the new tasks, then waits. The last step, to 100, is implied. */
interface TrafficStep {
  readonly percent: number;
  readonly minutes: number;
}

export const defaultDeploymentConfig = "CodeDeployDefault.ECSAllAtOnce";

const linear = (minutes: number) =>
  Array.from({ length: 9 }, (_, step) => ({ percent: (step + 1) * 10, minutes }));

const predefined = new Map<string, TrafficStep[]>([
  [defaultDeploymentConfig, []],
  ["CodeDeployDefault.ECSCanary10Percent5Minutes", [{ percent: 10, minutes: 5 }]],
  ["CodeDeployDefault.ECSCanary10Percent15Minutes", [{ percent: 10, minutes: 15 }]],
  ["CodeDeployDefault.ECSLinear10PercentEvery1Minutes", linear(1)],
  ["CodeDeployDefault.ECSLinear10PercentEvery3Minutes", linear(3)],
]);

export function trafficSteps(configName = defaultDeploymentConfig): TrafficStep[] {
  return (
    predefined.get(configName) ??
    refuse(
      "DeploymentConfigDoesNotExistException",
      `No ECS deployment configuration found for name: ${configName}`,
    )
  );
}

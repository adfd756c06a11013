import type * as Ecs from "@aws-sdk/client-ecs";
import { invalid } from "../errors.ts";

const metrics = ["CPUUtilization", "MemoryUtilization"];

export function checkMonitoring({ metricConfigurations = [] }: Ecs.MonitoringConfiguration = {}): void {
  if (
    metricConfigurations.some(({ resolutionSeconds }) => resolutionSeconds !== 20 && resolutionSeconds !== 60)
  )
    invalid("Monitoring configuration resolution must be one of [20, 60] seconds.");
  if (
    metricConfigurations
      .flatMap(({ metricNames = [] }) => metricNames)
      .some((name) => !metrics.includes(name))
  )
    invalid(`Metric name must be one of [${metrics.join(", ")}].`);
}

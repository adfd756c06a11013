import type * as Ecs from "@aws-sdk/client-ecs";
import { arn, block, choice, flag, type NumberShape, number, required, text, texts } from "../shape.ts";
import { ECS_ONLY, type Fields, ON_THE_SERVICE } from "./field.ts";

const LINEAR = { stepPercent: 10, stepBakeTimeInMinutes: 6 };
const CANARY = { canaryPercent: 5, canaryBakeTimeInMinutes: 10 };

const HOOK_STAGES = [
  "RECONCILE_SERVICE",
  "PRE_SCALE_UP",
  "POST_SCALE_UP",
  "TEST_TRAFFIC_SHIFT",
  "POST_TEST_TRAFFIC_SHIFT",
  "PRE_PRODUCTION_TRAFFIC_SHIFT",
  "PRODUCTION_TRAFFIC_SHIFT",
  "POST_PRODUCTION_TRAFFIC_SHIFT",
];

function minutes(standard: number): NumberShape {
  return number({ max: 1440, default: standard, quoted: true });
}

function percent(min: number, standard: number): NumberShape {
  return number({ min, max: 100, default: standard, fractional: true });
}

/** ECS keeps the settings of a strategy that is no longer in use, and refuses them when they are sent. */
function strategySettings(configuration: Ecs.DeploymentConfiguration = {}): Ecs.DeploymentConfiguration {
  const { strategy = "ROLLING", bakeTimeInMinutes = 0, lifecycleHooks = [] } = configuration;
  return {
    strategy,
    bakeTimeInMinutes,
    lifecycleHooks,
    ...(strategy === "LINEAR" && {
      linearConfiguration: { ...LINEAR, ...configuration.linearConfiguration },
    }),
    ...(strategy === "CANARY" && {
      canaryConfiguration: { ...CANARY, ...configuration.canaryConfiguration },
    }),
  };
}

const strategyShape = block<Ecs.DeploymentConfiguration>(
  "one",
  {
    strategy: ["strategy", choice(["ROLLING", "BLUE_GREEN", "LINEAR", "CANARY"], { default: "ROLLING" })],
    bake_time_in_minutes: ["bakeTimeInMinutes", minutes(0)],
    linear_configuration: [
      "linearConfiguration",
      block<Ecs.LinearConfiguration>("one", {
        step_percent: ["stepPercent", percent(3, LINEAR.stepPercent)],
        step_bake_time_in_minutes: ["stepBakeTimeInMinutes", minutes(LINEAR.stepBakeTimeInMinutes)],
      }),
    ],
    canary_configuration: [
      "canaryConfiguration",
      block<Ecs.CanaryConfiguration>("one", {
        canary_percent: ["canaryPercent", percent(0.1, CANARY.canaryPercent)],
        canary_bake_time_in_minutes: ["canaryBakeTimeInMinutes", minutes(CANARY.canaryBakeTimeInMinutes)],
      }),
    ],
    lifecycle_hook: [
      "lifecycleHooks",
      block<Ecs.DeploymentLifecycleHook>("set", {
        hook_target_arn: ["hookTargetArn", required(arn())],
        role_arn: ["roleArn", required(arn())],
        lifecycle_stages: [
          "lifecycleStages",
          required(texts({ item: choice(HOOK_STAGES), listed: true, min: 1 })),
        ],
        hook_details: ["hookDetails", text({ json: true })],
      }),
    ],
  },
  { normalize: strategySettings },
);

export const rolloutFields: Fields<
  | "deployment_controller"
  | "deployment_maximum_percent"
  | "deployment_minimum_healthy_percent"
  | "deployment_circuit_breaker"
  | "alarms"
  | "deployment_configuration"
> = {
  deployment_controller: {
    doc: "Who runs deployments: ECS itself, CodeDeploy, or your own task sets.",
    shape: block<Ecs.DeploymentController>("one", {
      type: ["type", choice(["ECS", "CODE_DEPLOY", "EXTERNAL"], { default: "ECS" })],
    }),
    route: ON_THE_SERVICE,
    effect: "restart",
    omitted: "keep",
    read: ({ service }) => service.deploymentController ?? { type: "ECS" },
    write: (controller) => ({ deploymentController: { type: controller?.type ?? "ECS" } }),
  },
  deployment_maximum_percent: {
    doc: "The most tasks that may run during a deployment, in percent of the desired count. Always 100 for a `DAEMON`.",
    shape: number({ min: 100, default: 200 }),
    route: ON_THE_SERVICE,
    read: ({ service }) => service.deploymentConfiguration?.maximumPercent,
    write: (maximumPercent = 200) => ({ deploymentConfiguration: { maximumPercent } }),
  },
  deployment_minimum_healthy_percent: {
    doc: "The fewest healthy tasks during a deployment, in percent of the desired count. For a `DAEMON`, 100 means 0.",
    shape: number({ max: 100, default: 100 }),
    route: ON_THE_SERVICE,
    read: ({ service }) => service.deploymentConfiguration?.minimumHealthyPercent,
    write: (minimumHealthyPercent = 100) => ({ deploymentConfiguration: { minimumHealthyPercent } }),
  },
  deployment_circuit_breaker: {
    doc: "Fails a deployment whose tasks keep stopping, and can roll it back.",
    shape: block<Ecs.DeploymentCircuitBreaker>("one", {
      enable: ["enable", required(flag())],
      rollback: ["rollback", required(flag())],
    }),
    route: ECS_ONLY,
    omitted: "keep-unless-ours",
    read: ({ service }) =>
      service.deploymentConfiguration?.deploymentCircuitBreaker ?? { enable: false, rollback: false },
    write: (deploymentCircuitBreaker = { enable: false, rollback: false }) => ({
      deploymentConfiguration: { deploymentCircuitBreaker },
    }),
  },
  alarms: {
    doc: "CloudWatch alarms that fail a deployment, and can roll it back.",
    shape: block<Ecs.DeploymentAlarms>("one", {
      alarm_names: ["alarmNames", required(texts())],
      enable: ["enable", required(flag())],
      rollback: ["rollback", required(flag())],
    }),
    route: ECS_ONLY,
    omitted: "keep-unless-ours",
    read: ({ service }) => service.deploymentConfiguration?.alarms,
    write: (alarms) => ({
      deploymentConfiguration: { alarms: { alarmNames: [], enable: false, rollback: false, ...alarms } },
    }),
  },
  deployment_configuration: {
    doc: "ECS's own deployment strategy: rolling, blue/green, linear or canary, with bake time and hooks.",
    shape: strategyShape,
    route: ECS_ONLY,
    omitted: "keep-unless-ours",
    read: ({ service }) => strategySettings(service.deploymentConfiguration),
    write: (configuration) => ({ deploymentConfiguration: strategySettings(configuration) }),
  },
};

import type * as CodeDeploy from "@aws-sdk/client-codedeploy";
import {
  boolean,
  integer,
  list,
  type Members,
  oneOf,
  openStructure,
  required,
  string,
  structure,
} from "../shape.ts";
import type { GroupSettings } from "./model.ts";

const named = structure<{ name?: string }>({ name: required(string) });

export const autoRollbackConfiguration = structure<CodeDeploy.AutoRollbackConfiguration>({
  enabled: boolean,
  events: list(oneOf("DEPLOYMENT_FAILURE", "DEPLOYMENT_STOP_ON_ALARM", "DEPLOYMENT_STOP_ON_REQUEST")),
});

export const alarmConfiguration = structure<CodeDeploy.AlarmConfiguration>({
  enabled: boolean,
  ignorePollAlarmFailure: boolean,
  alarms: list(named),
});

export const groupMembers = {
  serviceRoleArn: string,
  deploymentConfigName: string,
  alarmConfiguration,
  autoRollbackConfiguration,
  triggerConfigurations: list(openStructure<CodeDeploy.TriggerConfig>()),
  outdatedInstancesStrategy: oneOf("IGNORE", "UPDATE"),
  terminationHookEnabled: boolean,
  ecsServices: list(
    structure<CodeDeploy.ECSService>({ clusterName: required(string), serviceName: required(string) }),
  ),
  deploymentStyle: structure<CodeDeploy.DeploymentStyle>({
    deploymentType: oneOf("BLUE_GREEN", "IN_PLACE"),
    deploymentOption: oneOf("WITH_TRAFFIC_CONTROL", "WITHOUT_TRAFFIC_CONTROL"),
  }),
  blueGreenDeploymentConfiguration: structure<CodeDeploy.BlueGreenDeploymentConfiguration>({
    deploymentReadyOption: structure<CodeDeploy.DeploymentReadyOption>({
      actionOnTimeout: oneOf("CONTINUE_DEPLOYMENT", "STOP_DEPLOYMENT"),
      waitTimeInMinutes: integer,
    }),
    terminateBlueInstancesOnDeploymentSuccess: structure<CodeDeploy.BlueInstanceTerminationOption>({
      action: oneOf("KEEP_ALIVE", "TERMINATE"),
      terminationWaitTimeInMinutes: integer,
    }),
  }),
  loadBalancerInfo: openStructure<CodeDeploy.LoadBalancerInfo>({
    targetGroupPairInfoList: list(
      openStructure<CodeDeploy.TargetGroupPairInfo>({ targetGroups: list(named) }),
    ),
  }),
} satisfies Members<GroupSettings>;

import type * as Ecs from "@aws-sdk/client-ecs";
import {
  boolean,
  double,
  integer,
  list,
  type Members,
  oneOf,
  openStructure,
  required,
  string,
  stringMap,
  strings,
  structure,
} from "../shape.ts";

const switchState = oneOf("ENABLED", "DISABLED");
const propagateTags = oneOf("NONE", "SERVICE", "TASK_DEFINITION");

export const launchType = oneOf("EC2", "EXTERNAL", "FARGATE", "MANAGED_INSTANCES");
export const schedulingStrategy = oneOf("DAEMON", "REPLICA");
export const hookAction = oneOf("CONTINUE", "ROLLBACK");
export const includeTags = list(oneOf("TAGS"));
export const tags = list(structure<Ecs.Tag>({ key: required(string), value: string }));

export const capacityProviderStrategy = list(
  structure<Ecs.CapacityProviderStrategyItem>({
    capacityProvider: required(string),
    weight: integer,
    base: integer,
  }),
);

const networkConfiguration = structure<Ecs.NetworkConfiguration>({
  awsvpcConfiguration: required(
    structure<Ecs.AwsVpcConfiguration>({
      subnets: required(strings),
      securityGroups: strings,
      assignPublicIp: switchState,
    }),
  ),
});

const loadBalancer = structure<Ecs.LoadBalancer>({
  targetGroupArn: string,
  loadBalancerName: string,
  containerName: required(string),
  containerPort: required(integer),
  advancedConfiguration: structure<Ecs.AdvancedConfiguration>({
    alternateTargetGroupArn: string,
    productionListenerRule: string,
    testListenerRule: string,
    roleArn: string,
  }),
});

const serviceRegistry = structure<Ecs.ServiceRegistry>({
  registryArn: required(string),
  port: integer,
  containerName: string,
  containerPort: integer,
});

const lifecycleHook = openStructure<Ecs.DeploymentLifecycleHook>({
  targetType: oneOf("AWS_LAMBDA", "PAUSE"),
  hookTargetArn: string,
  roleArn: string,
  lifecycleStages: required(
    list(
      oneOf(
        "RECONCILE_SERVICE",
        "PRE_SCALE_UP",
        "POST_SCALE_UP",
        "TEST_TRAFFIC_SHIFT",
        "POST_TEST_TRAFFIC_SHIFT",
        "PRE_PRODUCTION_TRAFFIC_SHIFT",
        "PRODUCTION_TRAFFIC_SHIFT",
        "POST_PRODUCTION_TRAFFIC_SHIFT",
      ),
    ),
  ),
  timeoutConfiguration: structure<Ecs.DeploymentLifecycleHookTimeoutConfiguration>({
    timeoutInMinutes: integer,
    action: hookAction,
  }),
});

const deploymentConfiguration = structure<Ecs.DeploymentConfiguration>({
  maximumPercent: integer,
  minimumHealthyPercent: integer,
  deploymentCircuitBreaker: structure<Ecs.DeploymentCircuitBreaker>({
    enable: boolean,
    rollback: boolean,
    resetOnHealthyTask: boolean,
    thresholdConfiguration: structure<Ecs.ThresholdConfiguration>({
      type: required(oneOf("BOUNDED_PERCENT", "COUNT", "UNBOUNDED_PERCENT")),
      value: required(integer),
    }),
  }),
  alarms: structure<Ecs.DeploymentAlarms>({
    alarmNames: required(strings),
    enable: boolean,
    rollback: boolean,
  }),
  strategy: oneOf("ROLLING", "BLUE_GREEN", "LINEAR", "CANARY"),
  bakeTimeInMinutes: integer,
  lifecycleHooks: list(lifecycleHook),
  linearConfiguration: structure<Ecs.LinearConfiguration>({
    stepPercent: double,
    stepBakeTimeInMinutes: integer,
  }),
  canaryConfiguration: structure<Ecs.CanaryConfiguration>({
    canaryPercent: double,
    canaryBakeTimeInMinutes: integer,
  }),
  earlySuccessCriteria: structure<Ecs.DeploymentEarlySuccessCriteria>({
    enable: boolean,
    healthyPercent: integer,
    sourceServiceRevisionCleanup: oneOf("BLOCKING", "DEFERRED"),
  }),
});

const clientAlias = structure<Ecs.ServiceConnectClientAlias>({
  port: required(integer),
  dnsName: string,
  testTrafficRules: structure<Ecs.ServiceConnectTestTrafficRules>({
    header: required(
      structure<Ecs.ServiceConnectTestTrafficHeaderRules>({
        name: required(string),
        value: structure<Ecs.ServiceConnectTestTrafficHeaderMatchRules>({ exact: required(string) }),
      }),
    ),
  }),
});

const serviceConnectService = structure<Ecs.ServiceConnectService>({
  portName: required(string),
  discoveryName: string,
  clientAliases: list(clientAlias),
  ingressPortOverride: integer,
  timeout: structure<Ecs.TimeoutConfiguration>({
    idleTimeoutSeconds: integer,
    perRequestTimeoutSeconds: integer,
  }),
  tls: structure<Ecs.ServiceConnectTlsConfiguration>({
    issuerCertificateAuthority: required(
      structure<Ecs.ServiceConnectTlsCertificateAuthority>({ awsPcaAuthorityArn: string }),
    ),
    kmsKey: string,
    roleArn: string,
  }),
});

const serviceConnectConfiguration = structure<Ecs.ServiceConnectConfiguration>({
  enabled: boolean,
  namespace: string,
  services: list(serviceConnectService),
  logConfiguration: structure<Ecs.LogConfiguration>({
    logDriver: required(
      oneOf("awsfirelens", "awslogs", "fluentd", "gelf", "journald", "json-file", "splunk", "syslog"),
    ),
    options: stringMap,
    secretOptions: list(structure<Ecs.Secret>({ name: required(string), valueFrom: required(string) })),
  }),
  accessLogConfiguration: structure<Ecs.ServiceConnectAccessLogConfiguration>({
    format: required(oneOf("JSON", "TEXT")),
    includeQueryParameters: switchState,
  }),
});

const volumeConfiguration = structure<Ecs.ServiceVolumeConfiguration>({
  name: required(string),
  managedEBSVolume: structure<Ecs.ServiceManagedEBSVolumeConfiguration>({
    roleArn: required(string),
    encrypted: boolean,
    kmsKeyId: string,
    volumeType: string,
    sizeInGiB: integer,
    snapshotId: string,
    volumeInitializationRate: integer,
    iops: integer,
    throughput: integer,
    filesystemType: oneOf("ext3", "ext4", "ntfs", "xfs"),
    tagSpecifications: list(
      structure<Ecs.EBSTagSpecification>({ resourceType: required(oneOf("volume")), tags, propagateTags }),
    ),
  }),
});

const vpcLatticeConfiguration = openStructure<Ecs.VpcLatticeConfiguration>({
  roleArn: required(string),
  targetGroupArn: required(string),
  portName: required(string),
});

/** What a task set takes, and so do CreateService and UpdateService. */
export const taskMembers = {
  taskDefinition: string,
  capacityProviderStrategy,
  platformVersion: string,
  networkConfiguration,
  loadBalancers: list(loadBalancer),
  serviceRegistries: list(serviceRegistry),
};

/** What both CreateService and UpdateService take. */
export const serviceMembers = {
  ...taskMembers,
  cluster: string,
  desiredCount: integer,
  deploymentConfiguration,
  deploymentController: structure<Ecs.DeploymentController>({
    type: required(oneOf("ECS", "CODE_DEPLOY", "EXTERNAL")),
  }),
  availabilityZoneRebalancing: switchState,
  placementConstraints: list(
    structure<Ecs.PlacementConstraint>({
      type: required(oneOf("distinctInstance", "memberOf")),
      expression: string,
    }),
  ),
  placementStrategy: list(
    structure<Ecs.PlacementStrategy>({ type: required(oneOf("binpack", "random", "spread")), field: string }),
  ),
  healthCheckGracePeriodSeconds: integer,
  enableECSManagedTags: boolean,
  enableExecuteCommand: boolean,
  propagateTags,
  serviceConnectConfiguration,
  volumeConfigurations: list(volumeConfiguration),
  vpcLatticeConfigurations: list(vpcLatticeConfiguration),
} satisfies Members<Ecs.UpdateServiceRequest>;

export type ServiceChange = Omit<Ecs.UpdateServiceRequest, "service">;

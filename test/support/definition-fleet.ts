// Task definitions that use every argument, block and container key of hashicorp/aws 6.46.0 between them.
import type { Config } from "./core.ts";
import { roleArn } from "./ecs.ts";

const secretArn = "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf";
const fileSystemArn = "arn:aws:s3files:us-east-1:123456789012:file-system/fs-0123456789abcdef0";

const json = (...containers: object[]) => JSON.stringify(containers, null, 2);
const small = { name: "app", image: "web:1", memory: 128 };
const fargate = {
  requires_compatibilities: ["FARGATE"],
  network_mode: "awsvpc",
  cpu: "1024",
  memory: "2048",
};

export const DEFINITIONS: Readonly<Record<string, Config>> = {
  least: { container_definitions: json(small) },
  fargate: {
    ...fargate,
    execution_role_arn: roleArn("execution"),
    task_role_arn: roleArn("apps/task"),
    pid_mode: "task",
    enable_fault_injection: true,
    skip_destroy: true,
    track_latest: true,
    tags: { Team: "shop" },
    runtime_platform: [{ cpu_architecture: "ARM64", operating_system_family: "LINUX" }],
    ephemeral_storage: [{ size_in_gib: 30 }],
    proxy_configuration: [
      {
        container_name: "envoy",
        properties: {
          AppPorts: "80",
          IgnoredUID: "1337",
          ProxyIngressPort: "15000",
          ProxyEgressPort: "15001",
        },
      },
    ],
    volume: [
      { name: "scratch" },
      { name: "disk", configure_at_launch: true },
      { name: "plain", efs_volume_configuration: [{ file_system_id: "fs-1" }] },
      {
        name: "shared",
        efs_volume_configuration: [
          {
            file_system_id: "fs-2",
            root_directory: "/",
            transit_encryption: "ENABLED",
            transit_encryption_port: 2999,
            authorization_config: [{ access_point_id: "fsap-1", iam: "ENABLED" }],
          },
        ],
      },
    ],
    container_definitions: json(
      {
        name: "web",
        image: "web:1",
        cpu: 512,
        memory: 1024,
        memoryReservation: 512,
        entryPoint: ["sh", "-c"],
        command: ["serve && echo <done>", ""],
        workingDirectory: "/app",
        user: "1000:1000",
        readonlyRootFilesystem: true,
        versionConsistency: "disabled",
        startTimeout: 60,
        stopTimeout: 90,
        portMappings: [
          { containerPort: 80, name: "http", appProtocol: "http" },
          { containerPort: 53, protocol: "udp" },
        ],
        environment: [
          { name: "PORT", value: "80" },
          { name: "EMPTY", value: "" },
          { name: "CITY", value: "Zürich" },
        ],
        environmentFiles: [{ type: "s3", value: "arn:aws:s3:::config/web.env" }],
        secrets: [
          { name: "TOKEN", valueFrom: "/web/token" },
          { name: "DB", valueFrom: secretArn },
        ],
        repositoryCredentials: { credentialsParameter: secretArn },
        mountPoints: [{ sourceVolume: "shared", containerPath: "/data", readOnly: true }],
        volumesFrom: [{ sourceContainer: "envoy", readOnly: false }],
        dependsOn: [{ containerName: "envoy", condition: "HEALTHY" }],
        dockerLabels: { Team: "shop", "com.example.Tier": "web" },
        ulimits: [{ name: "nofile", softLimit: 1024, hardLimit: 4096 }],
        systemControls: [{ namespace: "net.core.somaxconn", value: "1024" }],
        restartPolicy: { enabled: true, ignoredExitCodes: [0], restartAttemptPeriod: 60 },
        logConfiguration: {
          logDriver: "awslogs",
          options: {
            "awslogs-group": "/ecs/web",
            "awslogs-region": "us-east-1",
            "awslogs-stream-prefix": "web",
          },
          secretOptions: [{ name: "key", valueFrom: "/web/key" }],
        },
      },
      {
        name: "envoy",
        image: "envoy",
        logConfiguration: { logDriver: "awsfirelens" },
        healthCheck: { command: ["CMD", "true"], startPeriod: 10 },
      },
      {
        name: "logs",
        image: "fluent-bit",
        essential: false,
        user: "0",
        healthCheck: { command: ["CMD", "true"], interval: 10, timeout: 2, retries: 5 },
        firelensConfiguration: { type: "fluentbit", options: { "enable-ecs-log-metadata": "true" } },
      },
    ),
  },
  instance: {
    requires_compatibilities: ["EC2", "EXTERNAL"],
    network_mode: "bridge",
    ipc_mode: "task",
    placement_constraints: [
      { type: "memberOf", expression: "attribute:ecs.os-type == linux" },
      { type: "memberOf", expression: "attribute:ecs.instance-type =~ m5.*" },
    ],
    volume: [
      { name: "socket", host_path: "/var/run/docker.sock" },
      { name: "local", docker_volume_configuration: [{ scope: "task" }] },
      {
        name: "kept",
        docker_volume_configuration: [
          {
            scope: "shared",
            autoprovision: true,
            driver: "rexray",
            driver_opts: { size: "5" },
            labels: { a: "b" },
          },
        ],
      },
    ],
    container_definitions: json(
      {
        ...small,
        hostname: "app",
        links: ["db"],
        privileged: true,
        interactive: true,
        pseudoTerminal: true,
        dnsServers: ["10.0.0.3", "10.0.0.2"],
        dnsSearchDomains: ["b.internal", "a.internal"],
        extraHosts: [{ hostname: "legacy", ipAddress: "10.0.0.9" }],
        dockerSecurityOptions: ["no-new-privileges"],
        resourceRequirements: [{ type: "GPU", value: "1" }],
        portMappings: [
          { containerPort: 80 },
          { containerPort: 443, hostPort: 8443 },
          { containerPortRange: "9000-9010" },
        ],
        linuxParameters: {
          capabilities: { add: ["NET_ADMIN"], drop: ["MKNOD"] },
          devices: [{ hostPath: "/dev/fuse", containerPath: "/dev/fuse", permissions: ["read", "write"] }],
          tmpfs: [{ containerPath: "/tmp", size: 64, mountOptions: ["rw", "noexec"] }],
          initProcessEnabled: true,
          sharedMemorySize: 64,
          maxSwap: 0,
          swappiness: 0,
        },
      },
      { name: "db", image: "db", memoryReservation: 64, disableNetworking: true },
    ),
  },
  windows: {
    runtime_platform: [{ operating_system_family: "WINDOWS_SERVER_2022_CORE" }],
    volume: [
      {
        name: "share",
        fsx_windows_file_server_volume_configuration: [
          {
            file_system_id: "fs-3",
            root_directory: "share",
            authorization_config: [{ credentials_parameter: secretArn, domain: "corp.example.com" }],
          },
        ],
      },
    ],
    container_definitions: json({
      ...small,
      credentialSpecs: ["credentialspec:arn:aws:s3:::specs/web.json"],
    }),
  },
  files: {
    ...fargate,
    task_role_arn: roleArn("task"),
    volume: [
      { name: "plain", s3files_volume_configuration: [{ file_system_arn: fileSystemArn }] },
      {
        name: "deep",
        s3files_volume_configuration: [
          {
            file_system_arn: fileSystemArn,
            access_point_arn: `${fileSystemArn}/access-point/fsap-0123456789abcdef0`,
            root_directory: "/",
            transit_encryption_port: 2999,
          },
        ],
      },
    ],
    container_definitions: json(small),
  },
  repeated: {
    container_definitions: `[{
      "name": "app", "image": "web:1", "memory": 128,
      "cpu": 64, "cpu": null, "user": "a", "user": null, "versionConsistency": "disabled", "versionConsistency": null,
      "dockerLabels": { "a": "1", "c": "1" }, "DockerLabels": { "b": "2", "c": "2" },
      "logConfiguration": { "logDriver": "syslog", "options": { "a": "1" } }, "logConfiguration": { "options": { "b": "2" } },
      "command": ["a", "b", "c"], "command": ["d", null],
      "portMappings": [{ "containerPort": 53, "protocol": "udp" }, { "containerPort": 1 }], "portMappings": [{ "containerPort": 80 }]
    }]`,
    volume: [{ name: "v" }, { name: "v", host_path: "" }],
  },
  loose: {
    container_definitions: json({
      Name: "app",
      IMAGE: "web:1",
      Memory: 128,
      cpu: 0,
      hostname: null,
      port_mappings: [{ containerPort: 81 }],
      portmappings: [null, {}, { ContainerPort: 80, protocol: "", appProtocol: "" }],
      command: ["echo", null],
      dockerLabels: { Name: null },
      ulimits: [{ name: "core" }],
      links: [],
      privileged: false,
    }),
  },
};

import type * as Ecs from "@aws-sdk/client-ecs";
import { arn, block, choice, flag, map, number, port, required, text } from "../shape.ts";
import { ECS_ONLY, type Fields } from "./field.ts";

const OFF: Ecs.ServiceConnectConfiguration = { enabled: false };

const testTrafficRules = block<Ecs.ServiceConnectTestTrafficRules>("one", {
  header: [
    "header",
    block<Ecs.ServiceConnectTestTrafficHeaderRules>("one", {
      name: ["name", required(text())],
      value: [
        "value",
        required(
          block<Ecs.ServiceConnectTestTrafficHeaderMatchRules>("one", { exact: ["exact", required(text())] }),
        ),
      ],
    }),
  ],
});

const clientAlias = block<Ecs.ServiceConnectClientAlias>(
  "list",
  {
    port: ["port", required(port())],
    dns_name: ["dnsName", text()],
    // The schema of hashicorp/aws sets no limit here, though the API takes one.
    test_traffic_rules: ["testTrafficRules", { ...testTrafficRules, max: undefined }],
  },
  { max: 1 },
);

const tls = block<Ecs.ServiceConnectTlsConfiguration>("one", {
  issuer_cert_authority: [
    "issuerCertificateAuthority",
    required(
      block<Ecs.ServiceConnectTlsCertificateAuthority>("one", {
        aws_pca_authority_arn: ["awsPcaAuthorityArn", required(arn())],
      }),
    ),
  ],
  kms_key: ["kmsKey", text()],
  role_arn: ["roleArn", arn()],
});

/** Zero switches a timeout off, and hashicorp/aws sends zero for a member that the block omits. */
const timeout = block<Ecs.TimeoutConfiguration>(
  "one",
  {
    idle_timeout_seconds: ["idleTimeoutSeconds", number({ default: 0 })],
    per_request_timeout_seconds: ["perRequestTimeoutSeconds", number({ default: 0 })],
  },
  { speaksWhenEmpty: true },
);

const service = block<Ecs.ServiceConnectService>("list", {
  port_name: ["portName", required(text())],
  discovery_name: ["discoveryName", text()],
  ingress_port_override: ["ingressPortOverride", port()],
  client_alias: ["clientAliases", clientAlias],
  timeout: ["timeout", timeout],
  tls: ["tls", tls],
});

const LOG_DRIVERS = [
  "awsfirelens",
  "awslogs",
  "fluentd",
  "gelf",
  "journald",
  "json-file",
  "splunk",
  "syslog",
];

const logConfiguration = block<Ecs.LogConfiguration>("one", {
  log_driver: ["logDriver", required(choice(LOG_DRIVERS))],
  options: ["options", map()],
  secret_option: [
    "secretOptions",
    block<Ecs.Secret>("list", {
      name: ["name", required(text())],
      value_from: ["valueFrom", required(text())],
    }),
  ],
});

const accessLogConfiguration = block<Ecs.ServiceConnectAccessLogConfiguration>("one", {
  format: ["format", required(choice(["TEXT", "JSON"]))],
  include_query_parameters: [
    "includeQueryParameters",
    choice(["ENABLED", "DISABLED"], { default: "DISABLED" }),
  ],
});

/** ECS may show the names that it derives, or leave them out. */
function withDerivedNames(connect: Ecs.ServiceConnectConfiguration): Ecs.ServiceConnectConfiguration {
  if (!connect.enabled) return OFF;
  const services = connect.services?.map((service) => {
    const discoveryName = service.discoveryName || service.portName;
    const clientAliases = service.clientAliases?.map((alias) => ({
      ...alias,
      dnsName: alias.dnsName || `${discoveryName}.${connect.namespace}`,
    }));
    return { ...service, discoveryName, clientAliases };
  });
  return { ...connect, services };
}

export const serviceConnectFields: Fields<"service_connect_configuration"> = {
  service_connect_configuration: {
    doc: "Service Connect: the namespace that tasks join, and the ports that they offer in it.",
    shape: block<Ecs.ServiceConnectConfiguration>(
      "one",
      {
        enabled: ["enabled", required(flag())],
        namespace: ["namespace", text({ sticky: true })],
        service: ["services", service],
        log_configuration: ["logConfiguration", logConfiguration],
        access_log_configuration: ["accessLogConfiguration", accessLogConfiguration],
      },
      { normalize: withDerivedNames },
    ),
    route: ECS_ONLY,
    effect: "restart",
    read: ({ deployment }) => deployment?.serviceConnectConfiguration,
    write: (connect) => ({ serviceConnectConfiguration: connect?.enabled ? connect : OFF }),
  },
};

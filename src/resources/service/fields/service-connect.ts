import type * as Ecs from "@aws-sdk/client-ecs";
import { arn } from "../../../ecs/arns.ts";
import { parseArn } from "../../../ecs/names.ts";
import {
  block,
  bool,
  computed,
  enumOf,
  map,
  number,
  port,
  required,
  string,
} from "../../../framework/shape.ts";
import { quoted, repeatedIn } from "../../../framework/text.ts";
import { type Diagnostic, error, warning } from "../../../terraform/diagnostic.ts";
import { blocksOf, stringOf } from "../../../terraform/value.ts";
import { ECS_ONLY, type Field, type Rule } from "./field.ts";
import {
  assumedNamespace,
  namespacePair,
  rememberNamespace,
  withConfiguredNames,
  withConfiguredNamespace,
  withDerivedNames,
} from "./service-connect-names.ts";

const testTrafficRules = block<Ecs.ServiceConnectTestTrafficRules>("one", {
  header: [
    "header",
    block<Ecs.ServiceConnectTestTrafficHeaderRules>("one", {
      name: ["name", required(string())],
      value: [
        "value",
        required(
          block<Ecs.ServiceConnectTestTrafficHeaderMatchRules>("one", {
            exact: ["exact", required(string())],
          }),
        ),
      ],
    }),
  ],
});

const clientAlias = block<Ecs.ServiceConnectClientAlias>(
  "list",
  {
    port: ["port", required(port())],
    dns_name: ["dnsName", computed(string(), { belongsTo: ["namespace", "discovery_name"] })],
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
  kms_key: ["kmsKey", string()],
  role_arn: ["roleArn", arn()],
});

/** Zero switches a timeout off. ECS's defaults depend on the port's protocol. */
const timeout = block<Ecs.TimeoutConfiguration>("one", {
  idle_timeout_seconds: ["idleTimeoutSeconds", computed(number({ allowsZero: true }))],
  per_request_timeout_seconds: ["perRequestTimeoutSeconds", computed(number({ allowsZero: true }))],
});

const service = block<Ecs.ServiceConnectService>(
  "list",
  {
    port_name: ["portName", required(string())],
    discovery_name: ["discoveryName", computed(string())],
    ingress_port_override: ["ingressPortOverride", port()],
    client_alias: ["clientAliases", clientAlias],
    timeout: ["timeout", computed(timeout, { isPresumedOurs: true })],
    tls: ["tls", tls],
  },
  { key: ["port_name"], fallbackKey: "discovery_name" },
);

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
  log_driver: ["logDriver", required(enumOf(LOG_DRIVERS))],
  options: ["options", computed(map(), { belongsTo: ["log_driver"] })],
  secret_option: [
    "secretOptions",
    block<Ecs.Secret>("list", {
      name: ["name", required(string())],
      value_from: ["valueFrom", required(string())],
    }),
  ],
});

const accessLogConfiguration = block<Ecs.ServiceConnectAccessLogConfiguration>("one", {
  format: ["format", required(enumOf(["TEXT", "JSON"]))],
  include_query_parameters: [
    "includeQueryParameters",
    computed(enumOf(["ENABLED", "DISABLED"], { default: "DISABLED" })),
  ],
});

function invalid(detail: string): Diagnostic {
  return error("Invalid service_connect_configuration", detail, ["service_connect_configuration", 0]);
}

/** The reference also excludes capitals, and periods in a discovery name, but no refusal of those is on record. */
function invalidName(argument: string, name: string | undefined, maxLength: number): Diagnostic | false {
  return (
    name !== undefined &&
    (name.length > maxLength || !/^(?!-)[\w.-]+$/.test(name)) &&
    invalid(
      `${argument} takes up to ${maxLength} letters, digits, underscores, hyphens and periods, ` +
        `and no hyphen at the start, not ${quoted(name)}.`,
    )
  );
}

const serviceConnectEndpoints: Rule = ({ spec }) => {
  const { enabled, services = [] } = spec.service_connect_configuration ?? {};
  if (!enabled) return [];
  return services.flatMap(({ discoveryName, clientAliases = [] }) => [
    invalidName("discovery_name", discoveryName, 64),
    ...clientAliases.map(({ dnsName }) => invalidName("dns_name", dnsName, 127)),
  ]);
};

/** The only source is an error that was reported in 2022, and the reference sets no such limit. */
const lowIngressPorts: Rule = ({ spec }) => {
  const { enabled, services = [] } = spec.service_connect_configuration ?? {};
  return services.map(
    ({ ingressPortOverride: port }) =>
      enabled &&
      port !== undefined &&
      port <= 1024 &&
      warning(
        `ECS may refuse ingress_port_override = ${port}`,
        "It has been reported to refuse ports up to 1024. If the apply fails, choose a higher one.",
        ["service_connect_configuration", 0],
      ),
  );
};

const serviceConnectDuplicates: Rule = ({ values }) => {
  const [connect] = blocksOf(values.service_connect_configuration);
  const services = connect?.enabled === true ? blocksOf(connect.service) : [];
  const name = repeatedIn(services.flatMap((each) => stringOf(each.discovery_name || each.port_name) ?? []));
  const alias = repeatedIn(
    services
      .flatMap((each) => blocksOf(each.client_alias))
      .flatMap(({ dns_name, port }) =>
        stringOf(dns_name) && typeof port === "number" ? `${stringOf(dns_name)}:${port}` : [],
      ),
  );
  return [
    name !== undefined &&
      invalid(`Two services would be named ${quoted(name)}. Give each a discovery_name of its own.`),
    alias !== undefined &&
      invalid(`Two services have the alias ${quoted(alias)}. Change a dns_name or port.`),
  ];
};

const serviceConnectRegion: Rule = ({ spec, values }) => {
  const { enabled, namespace } = spec.service_connect_configuration ?? {};
  const [theirs, ours] = [parseArn(namespace)?.region, stringOf(values.region)];
  const isElsewhere = enabled && theirs && ours && theirs !== ours;
  return isElsewhere
    ? [invalid(`The namespace is in ${theirs}. Use one in the service's region, ${ours}.`)]
    : [];
};

export const serviceConnect: Field<Ecs.ServiceConnectConfiguration> = {
  doc: "Service Connect: the namespace that tasks join, and the ports that they offer in it.",
  shape: block<Ecs.ServiceConnectConfiguration>(
    "one",
    {
      enabled: ["enabled", required(bool())],
      namespace: ["namespace", computed(string(), { omitted: "keep" })],
      service: ["services", service],
      log_configuration: ["logConfiguration", logConfiguration],
      access_log_configuration: ["accessLogConfiguration", accessLogConfiguration],
    },
    { normalize: withDerivedNames },
  ),
  route: ECS_ONLY,
  effect: "restart",
  read: ({ deployment }) => deployment?.serviceConnectConfiguration,
  write: (connect) => ({ serviceConnectConfiguration: connect?.enabled ? connect : { enabled: false } }),
  align: withConfiguredNames,
  assume: (live, configured) => ({ namespace: namespacePair(live, configured) }),
  isEnabled: (connect) => connect?.enabled === true,
  validate: {
    config: [lowIngressPorts],
    always: [serviceConnectEndpoints, serviceConnectDuplicates],
    plan: [serviceConnectRegion],
  },
  plan: { stored: withConfiguredNamespace, diagnostics: [assumedNamespace] },
  state: { remember: rememberNamespace },
};

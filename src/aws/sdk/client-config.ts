import type { Configuration } from "../config/configuration.ts";
import type { Transport } from "../http/transport.ts";
import type { Credentials, EndpointName } from "../settings.ts";

export type ClientConfig = ReturnType<typeof clientConfig>;

/** Gives every option that a client would otherwise look up by the SDK's own rules, which are not ours. */
export function clientConfig(
  configuration: Configuration,
  transport: Transport,
  target: { readonly name: EndpointName; readonly region: string },
  credentials: (() => Promise<Credentials>) | undefined,
) {
  const endpoint = configuration.endpoints[target.name];
  return {
    ...commonConfig(configuration, transport),
    region: target.region,
    credentials,
    endpoint,
    // The SDK refuses either flag beside an endpoint; hashicorp/aws lets the endpoint win.
    useFipsEndpoint: configuration.useFips && !endpoint,
    useDualstackEndpoint: configuration.useDualStack && !endpoint,
    maxAttempts: 1,
  };
}

/** The part that also suits the clients which the SDK's credential providers make for themselves. */
export function commonConfig({ userAgent }: Configuration, transport: Transport) {
  // The SDK's notice of its plans for Node versions is for us, and only this variable silences it.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";
  return {
    requestHandler: transport,
    customUserAgent: userAgent.map((product): [string] => [product]),
    ignoreConfiguredEndpointUrls: true,
    retryMode: "standard",
    // "auto" would ask the instance metadata service where it is.
    defaultsMode: "standard",
  } as const;
}

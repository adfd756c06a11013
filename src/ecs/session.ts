import type { Aws } from "../aws/api.ts";
import type { Clock } from "../aws/clock.ts";
import type { Value } from "../terraform/value.ts";
import type { TagPolicy } from "./tags.ts";

/** What a resource gets of a configured provider, for the length of one plan or apply. */
export interface Session {
  readonly clock: Clock;
  /** The jitter of back-off. */
  readonly random: () => number;
  readonly showProgress: (line: string) => void;
  /** Aborts on Ctrl-C. */
  readonly stop: AbortSignal;
  readonly tags: TagPolicy;
  /** What the provider block adds to every service's `managed_externally`. */
  readonly managedExternally: Value;
  readonly preflight: "auto" | "warn" | "error" | "off";
  /** How many lines of a container's log an error quotes. With 0, no log is read; unset, none is quoted. */
  readonly logLines: number | undefined;
  /** Writes where only a person reads, and nothing is kept. Undefined without a terminal, and in CI. */
  readonly showOnTerminal: ((line: string) => void) | undefined;
  /** The settings that come from resources which do not exist yet. While there are any, AWS is not called. */
  readonly unknownSettings: readonly string[];
  /** Undefined while settings are unknown. */
  defaultRegion(): Promise<string | undefined>;
  /** AWS in this region, or in the default one. */
  aws(region: string | undefined): Promise<Aws>;
}

import { Setback } from "../setback.ts";
import type { Credentials } from "../settings.ts";

/** One place that credentials come from. */
export interface Source {
  /** Completes "the credentials …" in a message, as in `of profile "prod"`. */
  readonly description: string;
  load(): Promise<Credentials>;
}

export function fixed(description: string, credentials: Credentials): Source {
  return { description, load: async () => credentials };
}

export function noCredentials(code: string, message: string): Setback {
  return new Setback("credentials", code, message);
}

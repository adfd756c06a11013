import { type Exchange, errorText, isAnswer } from "./aws.ts";
import { Difference, type Lab } from "./lab.ts";
import type { Mismatch } from "./pattern.ts";

export const STANDINGS = {
  captured: "Published captures of real AWS show it",
  documented: "AWS documents it",
  observed: "A recorded reply, a public report or a client's source shows it",
  assumed: "No source says; the simulator had to choose",
};

export interface Probe {
  readonly id: string;
  readonly standing: keyof typeof STANDINGS;
  /** One sentence. */
  readonly rule: string;
  readonly run: (lab: Lab) => Promise<unknown>;
}

export type Verdict =
  | { readonly outcome: "holds" }
  | ({ readonly outcome: "differs"; readonly request: string } & Mismatch)
  | { readonly outcome: "could not run"; readonly reason: string };

const probe =
  (standing: Probe["standing"]) =>
  (id: string, rule: string, run: Probe["run"]): Probe => ({ id, standing, rule, run });

export const captured = probe("captured");
export const documented = probe("documented");
export const observed = probe("observed");
export const assumed = probe("assumed");

/** The latest write, or the latest call if that was refused. A read says little about what was asked for. */
function requestIn(exchanges: readonly Exchange[]): string {
  const last = exchanges.at(-1);
  const write = exchanges.findLast(({ operation }) => !/^(Describe|List|Get)/.test(operation));
  const { operation, request } = (last?.error ? last : (write ?? last)) ?? {};
  return `${operation} ${JSON.stringify(request)}`;
}

export async function judge(run: Probe["run"], lab: Lab): Promise<Verdict> {
  try {
    await run(lab);
    return { outcome: "holds" };
  } catch (error) {
    const request = requestIn(lab.exchanges);
    if (error instanceof Difference) return { outcome: "differs", request, ...error.mismatch };
    // Every call that a probe does not expect to be refused is one that the simulator accepts.
    if (isAnswer(error))
      return { outcome: "differs", request, path: "error", expected: "no error", got: errorText(error) };
    return { outcome: "could not run", reason: errorText(error) };
  }
}

const SECONDS: Readonly<Record<string, number>> = { h: 3600, m: 60, s: 1, ms: 0.001 };
const TERM = /(\d+\.?\d*|\.\d+)(h|ms|m|s)/g;

/** Reads a duration such as "1h30m" as whole seconds. */
export function parseSeconds(text: string): number | undefined {
  if (text === "" || text.replace(TERM, "") !== "") return undefined;
  const terms = [...text.matchAll(TERM)].map(([, count, unit = ""]) => Number(count) * (SECONDS[unit] ?? 0));
  return Math.floor(terms.reduce((sum, term) => sum + term));
}

import type { ServiceChange } from "../input/service-change.ts";

/** Arguments that hold one another's values. */
const TWINS: readonly (readonly string[])[] = [
  ["tags", "tags_all"],
  ["name", "name_prefix"],
];

/** The provider's explanations may quote the argument that they are about. Those written for `check` quote none. */
export function isSensitive({ sensitive }: ServiceChange, name: string): boolean {
  const names = TWINS.find((twins) => twins.includes(name)) ?? [name];
  return names.some((each) => sensitive.includes(each));
}

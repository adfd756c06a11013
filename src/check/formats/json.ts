import type { Report } from "../report.ts";
import { visible } from "./wording.ts";

export function asJson(report: Report): string {
  return JSON.stringify(report, null, 2).split("\n").map(visible).join("\n");
}

import type { Report, ServiceReport } from "../report.ts";
import { actionOf, changing, quietOutcome, summaryOf, verdictOf, visible } from "./wording.ts";

export function asText(report: Report): string {
  return [...changing(report).map(paragraph), summaryOf(report)].join("\n\n");
}

function paragraph(service: ServiceReport): string {
  const findings = service.findings.map((each) => `  ${verdictOf(each)}. ${each.message}`);
  const lines = findings.length > 0 ? findings : [`  ${quietOutcome(service)}`];
  return [`${service.address} (${actionOf(service)})`, ...lines].map(visible).join("\n");
}

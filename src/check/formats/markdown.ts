import type { Report, ServiceReport } from "../report.ts";
import { actionOf, changing, quietOutcome, summaryOf, verdictOf, visible } from "./wording.ts";

/** In a message, whatever came from the plan is in quotes or backticks. Names of arguments read best as code too. */
const CODE = /("(?:[^"\\]|\\.)*"|`[^`]+`|\b[a-zA-Z]+_\w+)/;

export function asMarkdown(report: Report): string {
  const list = changing(report).map(item).join("\n");
  return ["### ecsteady check", summaryOf(report), list].filter(Boolean).join("\n\n");
}

function item(service: ServiceReport): string {
  const findings = service.findings.map((each) => `**${verdictOf(each)}.** ${prose(each.message)}`);
  const lines = findings.length > 0 ? findings : [quietOutcome(service)];
  return [`- ${code(service.address)} (${actionOf(service)})`, ...lines].join("\n  - ");
}

function prose(message: string): string {
  const parts = message.split(CODE).map((part, index) => {
    if (index % 2 === 0) return visible(part).replace(/[\\`*_[\]<>&~|$]/g, "\\$&");
    return code(part.startsWith("`") ? part.slice(1, -1) : part);
  });
  return parts.join("");
}

/** Inside a code span nothing is markup, a link or a mention. Its fence is longer than any backticks within. */
function code(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const [fence, padding] = ["`".repeat(longest + 1), longest > 0 ? " " : ""];
  return `${fence}${padding}${visible(text)}${padding}${fence}`;
}

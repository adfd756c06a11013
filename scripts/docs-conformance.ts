// Writes docs/rules.md from the probes, and the groups and the IAM policy of docs/conformance.md.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { operationOf, SERVICES } from "./conformance/aws.ts";
import { GROUP_NAMES, GROUPS, type Group } from "./conformance/groups.ts";
import { STANDINGS } from "./conformance/probe.ts";
import { PROBES } from "./conformance/probes/index.ts";
import { UNPROBED } from "./conformance/probes/unprobed.ts";
import { RUN_PREFIX } from "./conformance/run-name.ts";
import { STORIES } from "./conformance/stories.ts";
import { iamActions } from "./docs-iam.ts";
import { ROOT } from "./lib/paths.ts";

export const RULES_PAGE = join(ROOT, "docs", "rules.md");
export const CONFORMANCE_PAGE = join(ROOT, "docs", "conformance.md");

/** What AWS checks for the suite's calls besides their own names, mostly for the tags that they set. */
const IMPLIED = [
  "codedeploy:GetDeploymentConfig",
  "codedeploy:RegisterApplicationRevision",
  "codedeploy:TagResource",
  "ec2:CreateTags",
  "ec2:DescribeAccountAttributes",
  "elasticloadbalancing:AddTags",
  "iam:PassRole",
  "iam:TagRole",
  "logs:TagLogGroup",
  "logs:TagResource",
];

function table(head: readonly string[], rows: readonly (readonly unknown[])[]): string {
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

const probesOf = (group: Group) => PROBES.filter((probe) => probe.group === group);

export function rulesPage(): string {
  const standings = Object.entries(STANDINGS).map(([name, meaning]) => [
    name,
    meaning,
    PROBES.filter(({ standing }) => standing === name).length,
  ]);
  const sections = GROUP_NAMES.filter((group) => group !== "stories").flatMap((group) => [
    `## ${GROUPS[group].about}`,
    `The group \`${group}\`.`,
    table(
      ["Probe", "Rule", "Standing"],
      probesOf(group).map(({ id, rule, standing }) => [`\`${id}\``, rule, standing]),
    ),
  ]);
  return `${[
    "<!-- Written by `npm run docs` from scripts/conformance/probes/. -->",
    "# The rules of AWS that ecsteady relies on",
    "The provider and [the simulator](simulator.md) both follow these rules. **This project has tested none against real AWS.** Each has a probe, which [`npm run conformance`](conformance.md) can run in your account, apart from [the assumptions at the end](#assumptions-without-a-probe).",
    table(["Standing", "Meaning", "Probes"], standings),
    "The captures are requests and replies that the [stackd](https://github.com/radkawar/stackd) project recorded against AWS in September 2026, in its folder `testdata/aws/` at commit `9dc356f`. Where they contradict another source, the simulator follows the captures. They also agree with many rules that have another standing here.",
    ...sections,
    "## Assumptions without a probe",
    table(["The simulator assumes", "Why no probe tests it"], UNPROBED),
  ].join("\n\n")}\n`;
}

export async function conformancePolicy() {
  const own = Object.values(SERVICES).flatMap(({ prefix, calls }) =>
    calls.map((call) => `${prefix}:${operationOf(call)}`),
  );
  // The stories give the provider no secret, no private image and no CodeDeploy.
  const providers = (await iamActions())
    .map(({ action }) => action)
    .filter((action) => /^(ecs|logs):/.test(action));
  const actions = [...new Set([...own, ...IMPLIED, ...providers])].sort();
  const isIam = (action: string) => action.startsWith("iam:");
  const serviceNames = ["ecs.amazonaws.com", "elasticloadbalancing.amazonaws.com"];
  return {
    Version: "2012-10-17",
    Statement: [
      { Sid: "Calls", Effect: "Allow", Action: actions.filter((action) => !isIam(action)), Resource: "*" },
      {
        Sid: "OwnRoles",
        Effect: "Allow",
        Action: actions.filter(isIam),
        Resource: `arn:*:iam::*:role/${RUN_PREFIX}*`,
      },
      {
        Sid: "ServiceLinkedRoles",
        Effect: "Allow",
        Action: ["iam:CreateServiceLinkedRole"],
        Resource: "*",
        Condition: { StringEquals: { "iam:AWSServiceName": serviceNames } },
      },
    ],
  };
}

export async function conformancePage(): Promise<string> {
  const groups = GROUP_NAMES.map((group) => {
    const { makes, minutes, dollars } = GROUPS[group];
    const count = group === "stories" ? STORIES.length : probesOf(group).length;
    return [`\`${group}\``, count, makes, minutes, `$${dollars.toFixed(2)}`];
  });
  const parts: [RegExp, string][] = [
    [/^\| Group \|.*(\n\|.*)*/m, table(["Group", "Probes", "Makes", "Minutes on AWS", "Cost"], groups)],
    [
      /^\| Story \|.*(\n\|.*)*/m,
      table(
        ["Story", "Rule"],
        STORIES.map(({ id, rule }) => [`\`${id}\``, rule]),
      ),
    ],
    [/^```json\n.*?^```/ms, `\`\`\`json\n${JSON.stringify(await conformancePolicy(), null, 2)}\n\`\`\``],
  ];
  return parts.reduce(
    (page, [place, text]) => {
      if (!place.test(page)) throw new Error(`${CONFORMANCE_PAGE} has nothing like ${place} to replace.`);
      return page.replace(place, () => text);
    },
    readFileSync(CONFORMANCE_PAGE, "utf8"),
  );
}

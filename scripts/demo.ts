// `npm start`: takes a real CLI through the stories in examples/stories, against the simulator.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { seedDemo, startSimulator } from "../src/simulator/index.ts";
import { Ecs } from "../test/support/ecs.ts";
import { ROOT } from "./lib/paths.ts";
import { SetupError } from "./lib/setup-error.ts";
import { createWorkspace, providerBlocks } from "./lib/workspace.ts";

interface Story {
  readonly folder: string;
  readonly title: string;
  readonly service: string;
  /** What happens outside Terraform once the service exists. It gives a line that says so. */
  readonly afterCreate?: () => Promise<string>;
}

const sim = await startSimulator({ stepMs: 50, minuteMs: 10 });
seedDemo(sim);
const ecs = new Ecs(sim);

const STORIES: readonly Story[] = [
  {
    folder: "1-blue-green",
    title: "Blue/green services can be changed",
    service: "shop",
    async afterCreate() {
      ecs.addDeploymentGroup("shop");
      return "The service gets its CodeDeploy deployment group.";
    },
  },
  {
    folder: "2-shared-ownership",
    title: "One variable instead of a copy of the resource for each ignore_changes",
    service: "api",
    async afterCreate() {
      ecs.update({ desiredCount: 5 }, "api");
      while (ecs.service("api").runningCount !== 5) await new Promise((done) => setTimeout(done, 50));
      return "The autoscaler goes to 5 tasks.";
    },
  },
  { folder: "3-capacity", title: "Capacity providers do not destroy services", service: "worker" },
  { folder: "4-rename", title: "Renaming a block does not destroy a service", service: "batch" },
  {
    folder: "5-create",
    title: "Create keeps the settings that update keeps",
    service: "cron",
    async afterCreate() {
      const request = sim.log.findLast(({ operation }) => operation === "CreateService");
      return `CreateService carried ${JSON.stringify(Object(request?.input).deploymentConfiguration)}.`;
    },
  },
];

const workspace = await createWorkspace({ endpoint: sim.url });

async function cli(...args: string[]): Promise<string> {
  const { code, output } = await workspace.run(...args, "-no-color");
  if (code !== 0)
    throw new SetupError(`${workspace.cli} ${args.join(" ")} did not end as it should:\n${output}`);
  return output;
}

/** The plan and its warnings, without what the CLI says on every run or what a new service gets by default. */
function planIn(output: string): string {
  const plan = /^ {2}# [\s\S]*?^Plan: .*|^No changes\./m.exec(output)?.[0] ?? "";
  const lines = plan
    .split("\n")
    .filter((line) => !/^ {6}\+ \w+ += (\(known after apply\)|false|0|\{\}|\[\])$|^$|hidden\)$/.test(line));
  return [...lines, ...new Set(output.match(/^Warning: .*/gm))].join("\n");
}

function tasksOf(service: string): string[] {
  return ecs.activeServices().includes(service) ? ecs.tasks(service) : [];
}

async function playStep(file: string, service: string): Promise<void> {
  const source = readFileSync(file, "utf8");
  console.log(`\n--- ${relative(ROOT, file)}\n${source.slice(0, source.indexOf("\n\n"))}\n`);
  workspace.write("main.tf", source);

  const before = tasksOf(service);
  console.log(planIn(await cli("apply", "-auto-approve")).replace(/^/gm, "  "));
  // CodeDeploy ends the old tasks only after the apply has returned.
  while (ecs.service(service).runningCount !== ecs.service(service).desiredCount) {
    await new Promise((done) => setTimeout(done, 50));
  }
  const after = tasksOf(service);
  const kept = after.filter((task) => before.includes(task)).length;
  console.log(`\n  Sent:  ${ecs.operations().join(", ") || "nothing"}`);
  console.log(`  Tasks: ${kept} kept, ${after.length - kept} started, ${before.length - kept} stopped`);
}

async function play({ folder, title, service, afterCreate }: Story, number: number): Promise<void> {
  console.log(`\n${"=".repeat(78)}\n${number}. ${title}`);
  const path = join(ROOT, "examples", "stories", folder);
  for (const [index, name] of readdirSync(path).sort().entries()) {
    await playStep(join(path, name), service);
    if (index === 0 && afterCreate) console.log(`\n  ${await afterCreate()}`);
  }
  await cli("plan", "-detailed-exitcode");
  console.log("\n  The next plan is empty.");
  rmSync(join(workspace.dir, "terraform.tfstate"));
}

try {
  const start = performance.now();
  workspace.write("providers.tf", providerBlocks(sim.url));
  await cli("init");
  console.log(
    `${(await cli("version")).split("\n")[0]}, against a simulator at ${sim.url}. Nothing reaches AWS.`,
  );
  for (const [index, story] of STORIES.entries()) await play(story, index + 1);
  console.log(`\nFive stories in ${Math.round((performance.now() - start) / 1000)} s.`);
} finally {
  await sim.close();
}

import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type LoggedRequest, type Simulator, seedDemo, startSimulator } from "../../src/simulator/index.ts";
import { mustRun } from "../lib/process.ts";
import { createWorkspace, type Workspace } from "../lib/workspace.ts";
import { type Contestant, configuration } from "./contestants.ts";
import type { Cost, Task } from "./results.ts";
import { Specimen } from "./specimen.ts";
import { usageOf } from "./usage.ts";

export const LATENCY_MS = 30;

const STATE_FILE = "terraform.tfstate";
const HOUR_MS = 3_600_000;

interface Command {
  readonly args: readonly string[];
  readonly desiredCount: number;
  /** What the CLI says when it has done the task and nothing else. */
  verdict(size: number): string;
}

const APPLY = ["apply", "-auto-approve"];

const COMMANDS: Readonly<Record<Task, Command>> = {
  plan: { args: ["plan"], desiredCount: 1, verdict: () => "No changes." },
  create: { args: APPLY, desiredCount: 1, verdict: () => " added, 0 changed, 0 destroyed." },
  scale: { args: APPLY, desiredCount: 2, verdict: (size) => ` 0 added, ${size} changed, 0 destroyed.` },
};

/** One contestant's folder. Every run has a new simulator and a new state, so none depends on another. */
export class Track {
  private constructor(
    private readonly contestant: Contestant,
    private readonly workspace: Workspace,
    private readonly specimen: Specimen,
  ) {}

  /** Creates one service, untimed, which also warms the page cache and ecsteady's code cache. */
  static async prepare(contestant: Contestant, tools: { cli: string; mirror: string }): Promise<Track> {
    const sim = await startSimulator();
    try {
      seedDemo(sim);
      const workspace = await createWorkspace({ ...tools, endpoint: sim.url });
      workspace.write("main.tf", configuration(contestant, 1));
      await mustRun(workspace.cli, ["init"], { cwd: workspace.dir, env: workspace.env });
      await time(workspace, sim, COMMANDS.create, 1);
      const state = JSON.parse(readFileSync(join(workspace.dir, STATE_FILE), "utf8"));
      return new Track(contestant, workspace, new Specimen(sim.log, state));
    } finally {
      await sim.close();
    }
  }

  async run(task: Task, size: number): Promise<Cost> {
    let behindMs = HOUR_MS;
    const sim = await startSimulator({ latencyMs: LATENCY_MS, now: () => Date.now() - behindMs });
    try {
      seedDemo(sim);
      const existing = task === "create" ? [] : this.specimen.populate(sim, size);
      behindMs = 0;
      // The simulator plays out a rollout when it is first asked, which must not happen on the contestant's time.
      for (const name of existing) sim.call("DescribeServices", { cluster: "main", services: [name] });

      this.workspace.write("main.tf", configuration(this.contestant, size));
      if (task === "create") rmSync(join(this.workspace.dir, STATE_FILE));
      else this.workspace.write(STATE_FILE, this.specimen.stateOf(size));
      return await time(this.workspace, sim, COMMANDS[task], size);
    } finally {
      await sim.close();
    }
  }
}

async function time(workspace: Workspace, sim: Simulator, command: Command, size: number): Promise<Cost> {
  Object.assign(workspace.env, {
    AWS_ENDPOINT_URL: sim.url,
    TF_VAR_endpoint: sim.url,
    TF_VAR_desired_count: String(command.desiredCount),
  });

  const startedAt = performance.now();
  const running = workspace.start([...command.args, "-no-color"]);
  const [usage, { code, output }] = await Promise.all([usageOf(running), running.done]);
  const seconds = (performance.now() - startedAt) / 1000;

  if (code !== 0 || !output.includes(command.verdict(size))) {
    throw new Error(`${command.args.join(" ")} did not end in "${command.verdict(size)}":\n${output}`);
  }
  return {
    seconds,
    calls: sim.log.length,
    throttled: sim.log.filter(isThrottled).length,
    ...usage,
  };
}

function isThrottled({ errorType }: LoggedRequest): boolean {
  return errorType === "ThrottlingException";
}

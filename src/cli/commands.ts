import { VERSION } from "../install/identity.ts";

/** Takes the arguments after its name and gives the exit code. */
type Command = (args: string[]) => Promise<number>;

const COMMANDS = new Map<string, () => Promise<Command>>([
  ["init", async () => (await import("./init.ts")).runInit],
  ["install", async () => (await import("./install.ts")).runInstall],
  ["check", async () => (await import("./check.ts")).runCheck],
  ["sim", async () => (await import("./sim.ts")).runSim],
  ["--debug", async () => (await import("./provider.ts")).runDebug],
]);

const HELP = `ecsteady ${VERSION}: a Terraform and OpenTofu provider for Amazon ECS

Usage: ecsteady COMMAND

  init [DIR] [-- FLAGS]        Run "terraform init", and switch that root module to ecsteady
  install [--plugin-dir DIR]   Only put the provider where Terraform and OpenTofu find it
  check PLAN.json              Say what a plan made with hashicorp/aws will do to services
  sim                          Run a simulated ECS, CodeDeploy and STS on this machine

  --debug                      Run the provider by itself, for a debugger
  --version                    Print the version
  --help                       Print this; after a command, print its options

Terraform and OpenTofu start the provider themselves. Begin with "ecsteady init --read-only".`;

export async function runCommand([name, ...args]: string[]): Promise<number> {
  if (name === undefined) {
    console.error(HELP);
    return 1;
  }
  if (["--help", "-h", "help"].includes(name)) {
    console.log(HELP);
    return 0;
  }
  if (["--version", "-v", "version"].includes(name)) {
    console.log(VERSION);
    return 0;
  }

  const load = COMMANDS.get(name);
  if (!load) {
    console.error(`ecsteady has no command "${name}". "ecsteady --help" lists those that it has.`);
    return 1;
  }
  const command = await load();
  try {
    return await command(args);
  } catch (error) {
    if (!(error instanceof Error) || !("code" in error)) throw error;
    // An error with a code, such as a wrong option or a read-only folder, is no bug and needs no stack trace.
    const isUsage = String(error.code).startsWith("ERR_PARSE_ARGS");
    console.error(`ecsteady ${name}: ${error.message}`);
    if (isUsage) console.error(`"ecsteady ${name} --help" lists the options.`);
    return 1;
  }
}

import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { withLock } from "./lock.ts";
import { CACHE } from "./paths.ts";
import { run, which } from "./process.ts";
import { SetupError } from "./setup-error.ts";

export interface Machine {
  /** Where programs are looked for, as in PATH. */
  readonly path?: string;
  /** Where downloads are kept. */
  readonly cache?: string;
}

/**
 * Installs conda-forge packages, such as `opentofu=1.11.5`, in an environment of their own, once.
 * Returns the environment's folder; programs are in its `bin`.
 */
export async function condaPackage(spec: string | readonly string[], machine: Machine = {}): Promise<string> {
  const specs = [spec].flat();
  const root = join(machine.cache ?? CACHE, "conda");
  const prefix = join(root, specs.join("+").replace(/[^\w.+]+/g, "-"));
  const finished = join(prefix, ".finished");
  if (existsSync(finished)) return prefix;

  const conda = ["micromamba", "mamba", "conda"].map((name) => which(name, machine.path)).find(Boolean);
  if (!conda) {
    throw new SetupError(
      `${specs.join(" ")} comes from conda-forge, and needs micromamba, mamba or conda on PATH.`,
    );
  }

  mkdirSync(root, { recursive: true });
  await withLock(join(root, "lock"), async () => {
    if (existsSync(finished)) return;
    console.error(`Installing ${specs.join(" ")} from conda-forge`);
    rmSync(prefix, { recursive: true, force: true });
    const args = [
      "create",
      "--yes",
      "--quiet",
      "--prefix",
      prefix,
      "--override-channels",
      "-c",
      "conda-forge",
    ];
    const { code, output } = await run(conda, [...args, ...specs], { env: confinedTo(root) });
    if (code !== 0) throw new SetupError(`${conda} could not install ${specs.join(" ")}:\n${output.trim()}`);
    writeFileSync(finished, "");
  });
  return prefix;
}

/** Keeps conda's package cache and its list of environments out of the user's home, but reads their settings. */
function confinedTo(root: string): NodeJS.ProcessEnv {
  const settings = join(process.env.HOME ?? root, ".condarc");
  return {
    ...(existsSync(settings) && { CONDARC: settings }),
    ...process.env,
    HOME: root,
    XDG_CACHE_HOME: join(root, ".cache"),
    MAMBA_ROOT_PREFIX: join(root, ".mamba"),
    CONDA_PKGS_DIRS: join(root, ".packages"),
  };
}

import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { mirrorWarnings } from "../install/cli-config.ts";
import { CommandError } from "../install/command-error.ts";
import { LOCAL_NAME, SOURCE, VERSION } from "../install/identity.ts";
import { defaultMirror } from "../install/locations.ts";
import { writeMirror } from "../install/mirror.ts";
import { packagesOfThisProgram } from "../install/packages.ts";

const HELP = `Usage: ecsteady install [--plugin-dir DIR]

Copies the provider into a filesystem mirror, where "init" finds it.

  --plugin-dir DIR   The mirror. By default it is your own, which needs no setting up.
                     terraform.d/plugins in a root module needs none either.`;

const OPTIONS = { "plugin-dir": { type: "string" }, help: { type: "boolean", short: "h" } } as const;

const NEXT_STEPS = `Add this to your configuration, and run "terraform init" or "tofu init":

terraform {
  required_providers {
    ${LOCAL_NAME} = {
      source  = "${SOURCE}"
      version = "${VERSION}"
    }
  }
}

provider "${LOCAL_NAME}" {
  # The same region, credentials and default_tags as in provider "aws".
}

Then add "provider = ${LOCAL_NAME}" to an aws_ecs_service.
Or skip all of that, and switch a whole root module with "ecsteady init".`;

const ON_WINDOWS =
  "On Windows the provider starts through a batch file, which has never been tested. If it does not " +
  "start, use WSL or the Windows executable of a release.";

export async function runInstall(args: string[]): Promise<number> {
  const { values } = parseArgs({ args, options: OPTIONS });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  if (values["plugin-dir"] === "")
    throw new CommandError("--plugin-dir is empty. Name a folder, or leave it out.");

  const mirror = resolve(values["plugin-dir"] ?? defaultMirror());
  const packages = packagesOfThisProgram();
  console.log(`Installed ecsteady ${VERSION} in ${writeMirror(mirror, packages)}`);
  console.log(`for ${packages.map(({ platform }) => platform).join(", ")}.\n\n${NEXT_STEPS}`);

  const usesBatchFile = process.platform === "win32" && packages.length > 1;
  for (const warning of [...(await mirrorWarnings(mirror)), ...(usesBatchFile ? [ON_WINDOWS] : [])]) {
    console.error(`\nWarning: ${warning}`);
  }
  return 0;
}

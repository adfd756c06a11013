// The guard of a local module, which any root module may call. One that has not switched has no `provider "ecs"`
// block, and so would use the region and the account of its environment.
import { block, fileOf, quote } from "../hcl/write.ts";
import { HEADER } from "../stack/generated.ts";

const MESSAGE =
  "Run 'ecsteady init' in this root module. It uses a module that another one has switched to ecsteady.";

/**
 * A local, since an output would change the module's value. It looks in "." since a test changes `path.root`.
 * A module that has copies of its own provider blocks needs the guard of a root module to be run as one.
 */
export function callerGuard(hasCopies: boolean): string {
  const isSwitched = 'length(fileset(".", "ecsteady_{guard,override}.{tf,tofu}")) > 0';
  return fileOf(HEADER, [
    block("locals", [
      "# Fails on purpose, with this message, in a root module that has not switched.",
      `ecsteady_caller = ${hasCopies ? 'path.module != "." && ' : ""}${isSwitched} ? true : tobool(`,
      `  ${quote(MESSAGE)}`,
      ")",
    ]),
  ]);
}

// What in the user's files would overrule the generated ones.
import { join } from "node:path";
import { CommandError } from "../command-error.ts";
import { entriesNamed, textNamed } from "../hcl/entry.ts";
import type { ModuleNode } from "../stack/discover.ts";
import { isAws } from "../stack/module.ts";
import { localNameIn, localNameOf, providerOf } from "../stack/providers.ts";
import type { Views } from "../stack/views.ts";
import { READ_ONLY } from "./provider-block.ts";

export function requireTrialHolds(module: ModuleNode): void {
  const { dir, providers } = module;
  for (const { type, body, overriddenBy } of providers) {
    if (type !== localNameIn(module) || !overriddenBy || textNamed(body, READ_ONLY[0]) === READ_ONLY[1])
      continue;
    throw new CommandError(
      `${join(dir, overriddenBy)} sets read_only, and would overrule --read-only. Nothing was changed. ` +
        "Remove that setting or make it true, and try again.",
    );
  }
}

/** No override file can change an import block, and core refuses one whose provider is not its resource's. */
export function requireNoImportThroughAws(module: ModuleNode, { opentofu }: Views): void {
  for (const block of module.imports) {
    const target = textNamed(block.body, "to") ?? "";
    const address = target
      .replace(/\[[^\]]*\]/g, "")
      .split(".")
      .slice(-2)
      .join(".");
    const isSwitched = (target.startsWith("module.") ? opentofu.modules : [module]).some((owner) =>
      owner.resources.some(({ type, name }) => address === `${type}.${name}`),
    );
    const hasProvider = entriesNamed(block.body, "provider").length > 0;
    if (!isSwitched || !hasProvider || !isAws(module, localNameOf(providerOf(block)))) continue;
    throw new CommandError(
      `In ${join(module.dir, block.file)}, the import block for ${target} names the provider ${providerOf(block)}. ` +
        'Nothing was changed. Remove its "provider" argument, so that it uses the resource\'s, and try again.',
    );
  }
}

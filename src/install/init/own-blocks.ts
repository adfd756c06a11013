// Compares each provider block that the user wrote for ecsteady with the `aws` block of the same alias.
import { join } from "node:path";
import { CommandError } from "../command-error.ts";
import { type Entry, textNamed } from "../hcl/entry.ts";
import type { ModuleNode } from "../stack/discover.ts";
import { type Block, settingOf } from "../stack/module.ts";
import { awsBlockOf, isPlaceholder, ownBlocksIn, referenceTo } from "../stack/providers.ts";
import type { Settings } from "./module-files.ts";

const DESTINATION = ["region", "profile", "assume_role", "assume_role_with_web_identity"];

/** Throws for a block that leads elsewhere. Gives those that may, as far as their expressions tell. */
export function compareOwnBlocks(module: ModuleNode): Settings[] {
  return ownBlocksIn(module).flatMap((own) => {
    const aws = awsBlockOf(module, own.name);
    if (!aws || isPlaceholder(module, own)) return [];
    const [file, provider] = [join(module.dir, own.file), referenceTo(own.type, own.name)];
    const refuse = (problem: string, remedy: string) =>
      new CommandError(
        `The provider ${provider} in ${file} is yours, so nothing is copied to it, and ${problem}. Its services ` +
          `could go to another account or region than the rest. Nothing was changed. ${remedy}, or remove the ` +
          "block to get a copy.",
      );

    const lacking = DESTINATION.filter((name) => writtenIn(aws, name) && !writtenIn(own, name));
    if (lacking.length > 0) {
      throw refuse(
        `it lacks these settings of its aws block: ${lacking.join(", ")}`,
        "Set them there (to null or as an empty block, if you mean that)",
      );
    }
    for (const [what, literalIn] of Object.entries({ region: regionIn, account: accountIn })) {
      const [ours, theirs] = [literalIn(own), literalIn(aws)];
      if (!ours || !theirs || ours === theirs) continue;
      throw refuse(
        `it names the ${what} ${ours} where its aws block names ${theirs}`,
        "Make them agree, give the block an alias that no aws block has",
      );
    }
    const settings = DESTINATION.filter((name) => writtenIn(aws, name) !== writtenIn(own, name));
    return settings.length > 0 ? [{ file, provider, settings }] : [];
  });
}

/** Empty if the block does not set it. */
function writtenIn({ body }: Block, setting: string): string {
  const textOf = (entry: Entry): string =>
    `${entry.name}=${entry.text}(${entry.body.map(textOf).sort().join()})`;
  return body
    .filter((entry) => settingOf(entry) === setting)
    .map(textOf)
    .join();
}

function regionIn(block: Block): string | undefined {
  return /^region=([a-z]+(?:-[a-z]+)+-\d+)\(/.exec(writtenIn(block, "region"))?.[1];
}

/** Of the last role in the chain. */
function accountIn({ body }: Block): string | undefined {
  const role = body.findLast((entry) => settingOf(entry) === "assume_role");
  return /^arn:[\w-]+:iam::(\d{12}):/.exec(textNamed(role?.body ?? [], "role_arn") ?? "")?.[1];
}

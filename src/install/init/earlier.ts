// What the provider blocks of the last run tell this one.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { entriesNamed, textNamed } from "../hcl/entry.ts";
import { forOpenTofu, GENERATED, generatedFilesIn, isFile } from "../stack/generated.ts";
import { readEntries } from "../stack/module.ts";
import type { Alias, Kept } from "../stack/providers.ts";
import type { Views } from "../stack/views.ts";
import { READ_ONLY } from "./provider-block.ts";

interface EarlierRun {
  /** Core destroys or forgets a resource through the configuration that the state names, after its block is gone. */
  readonly keptIn: Kept;
  readonly wasReadOnly: boolean;
}

export async function earlierRun({ dirs, opentofu }: Views): Promise<EarlierRun> {
  const blocks: { file: string; alias: Alias; readOnly: boolean }[] = [];
  for (const file of generatedFilesIn(dirs).filter((file) => !isFile("guard", file))) {
    // One that a merge has broken is about to be written again.
    for (const { body } of entriesNamed(await readEntries(file).catch(() => []), "provider")) {
      const readOnly = textNamed(body, READ_ONLY[0]) === READ_ONLY[1];
      blocks.push({ file, alias: textNamed(body, "alias") ?? "", readOnly });
    }
  }
  return {
    keptIn(module) {
      const shared = join(module.dir, GENERATED.providers);
      const readsOwn = opentofu.modules.includes(module) && existsSync(forOpenTofu(shared));
      const copies = readsOwn ? forOpenTofu(shared) : shared;
      return blocks.filter(({ file }) => file === copies).map(({ alias }) => alias);
    },
    wasReadOnly: blocks.some(({ readOnly }) => readOnly),
  };
}

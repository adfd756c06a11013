// A test that mocks hashicorp/aws, or points it at an emulator, does neither for ecsteady.
import { entriesNamed, textNamed } from "../hcl/entry.ts";
import type { ModuleNode } from "../stack/discover.ts";
import { isAws, readEntries } from "../stack/module.ts";
import { aliasOf, localNameOf, ownBlocksIn, type ProviderMapping, referenceTo } from "../stack/providers.ts";
import { testFilesIn } from "../stack/test-files.ts";

/** The test files of a module in which ecsteady would call AWS although hashicorp/aws would not. */
export async function unsafeTestsOf(
  module: ModuleNode,
  { localName, inherited, missing }: ProviderMapping,
  testDirectory: string | undefined,
): Promise<string[]> {
  const used = [
    ...inherited,
    ...missing.map(({ alias }) => alias),
    ...ownBlocksIn(module).map(({ name }) => name),
  ];
  const lacksOurs = (references: readonly string[]) =>
    references
      .filter((reference) => isAws(module, localNameOf(reference)))
      .map(aliasOf)
      .some((alias) => used.includes(alias) && !references.includes(referenceTo(localName, alias)));

  const unsafe: string[] = [];
  for (const file of used.length > 0 ? testFilesIn(module.dir, testDirectory) : []) {
    const entries = await readEntries(file);
    const blocks = entries
      .filter(({ name }) => name === "provider" || name === "mock_provider")
      .map(({ labels: [name = ""], body }) => referenceTo(name, textNamed(body, "alias") ?? ""));
    // A run of another module, such as one that sets things up, may have no use for ecsteady.
    const passed = entriesNamed(entries, "run")
      .filter(({ body }) => entriesNamed(body, "module").length === 0)
      .flatMap(({ body }) => entriesNamed(body, "providers"))
      .map(({ body }) => body.map(({ name }) => name));
    if ([blocks, ...passed].some(lacksOurs)) unsafe.push(file);
  }
  return unsafe;
}

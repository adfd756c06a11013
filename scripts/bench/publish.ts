import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../lib/paths.ts";

const PAGE = join(ROOT, "docs", "performance.md");
const CHART = join(ROOT, "docs", "performance.svg");
const GENERATED = /(?<=<!-- npm run bench writes from here -->\n)[\s\S]*(?=<!-- to here -->)/;

/** Replaces the chart, and the part of the page that holds the figures. */
export function publish(tables: string, svg: string): void {
  const page = readFileSync(PAGE, "utf8");
  if (!GENERATED.test(page)) throw new Error(`${PAGE} has lost the comments that mark its figures.`);
  writeFileSync(
    PAGE,
    page.replace(GENERATED, () => `\n${tables}\n\n`),
  );
  writeFileSync(CHART, svg);
}

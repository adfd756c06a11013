// `npm run faults [-- COUNT [SEED]]`: the fault test of `npm test`, on many more generated changes.
import { FAULTS, runTrial, trials } from "../test/support/faults.ts";
import { SetupError } from "./lib/setup-error.ts";

const [count = 10_000, seed = 2] = process.argv.slice(2).map(Number);
if (!Number.isInteger(count) || count < 1 || !Number.isInteger(seed)) {
  throw new SetupError("Usage: npm run faults [-- COUNT [SEED]], both whole numbers.");
}

const tally = new Map(FAULTS.map((fault) => [fault, { changes: 0, "apply failed": 0, violations: 0 }]));
const start = performance.now();

for (const [index, trial] of trials(count, seed).entries()) {
  const row = tally.get(trial.fault);
  if (!row) continue;
  row.changes++;
  try {
    if ((await runTrial(trial)).applyFailed) row["apply failed"]++;
  } catch (thrown) {
    row.violations++;
    process.exitCode = 1;
    console.error(
      `Change ${index}: ${JSON.stringify(trial)}\n${thrown instanceof Error ? thrown.message : thrown}\n`,
    );
  }
  if ((index + 1) % 500 === 0) console.log(`${index + 1} of ${count}`);
}

console.table(Object.fromEntries(tally));
console.log(`${count} changes from seed ${seed} in ${Math.round((performance.now() - start) / 1000)} s`);

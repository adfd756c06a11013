import { test } from "node:test";
import {
  type Simulator,
  type SimulatorOptions,
  seedDemo,
  startSimulator,
} from "../../src/simulator/index.ts";
import { Terraform, type TerraformOptions } from "./terraform.ts";

export interface Stage {
  readonly tf: Terraform;
  readonly sim: Simulator;
}

export interface ScenarioOptions extends Omit<TerraformOptions, "endpoint"> {
  readonly simulator?: SimulatorOptions;
  readonly timeout?: number;
}

const TIMEOUT_MS = 180_000;

/**
 * A test that takes the real CLI and the built provider through a story, against a simulator of its own.
 * It also fails if core let anything pass under the legacy type system that we do not mean to rely on.
 */
export function scenario(
  name: string,
  story: (stage: Stage) => Promise<void>,
  options: ScenarioOptions = {},
): void {
  const { simulator, timeout = TIMEOUT_MS, ...terraform } = options;
  test(name, { timeout }, async (t) => {
    const sim = await startSimulator(simulator);
    t.after(() => sim.close());
    seedDemo(sim);
    const tf = await Terraform.create({ ...terraform, endpoint: sim.url });
    t.after(() => tf.close());

    await story({ tf, sim });
    tf.assertNothingWronglyTolerated();
  });
}

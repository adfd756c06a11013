import { availableParallelism, cpus, totalmem } from "node:os";
import { AWS_PROVIDER_VERSION } from "../../test/compat/tools.ts";
import { mustRun } from "../lib/process.ts";
import { LATENCY_MS } from "./track.ts";

/** One sentence on what the figures were measured with. */
export async function describeMachine(cli: string): Promise<string> {
  const { stdout } = await mustRun(cli, ["version"], { env: { CHECKPOINT_DISABLE: "1" } });
  const [cliVersion] = stdout.split("\n");
  const hardware = `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}`;
  return (
    `Measured on Linux with ${hardware} and ${Math.round(totalmem() / 2 ** 30)} GiB, with ${cliVersion}, ` +
    `hashicorp/aws ${AWS_PROVIDER_VERSION}, Node ${process.version} and the simulator at ${LATENCY_MS} ms a call.`
  );
}

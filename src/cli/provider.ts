import { SOURCE } from "../install/identity.ts";
import { serve, serveForDebugging } from "../plugin/serve.ts";
import { createProvider } from "../provider/provider.ts";

export function runProvider(): Promise<void> {
  return serve(createProvider());
}

export async function runDebug(): Promise<number> {
  const reattach = await serveForDebugging(SOURCE, createProvider);
  console.log("The provider is running; Ctrl-C ends it. To use it, run this where you run Terraform:\n");
  console.log(`export TF_REATTACH_PROVIDERS='${reattach}'`);
  return 0;
}

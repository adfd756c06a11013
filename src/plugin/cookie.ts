export const MAGIC_COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";

/** Whether Terraform or OpenTofu started this process as a plugin. */
export function startedByCore(): boolean {
  return process.env.TF_PLUGIN_MAGIC_COOKIE === MAGIC_COOKIE;
}

export { readSettings, type Settings } from "./read.ts";
export { providerSchema } from "./schema.ts";
export { validateSettings } from "./validate.ts";

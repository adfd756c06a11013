import manifest from "../../package.json" with { type: "json" };

export const VERSION: string = manifest.version;
export const LOCAL_NAME = "ecs";
export const SOURCE = `terraform.local/ecsteady/${LOCAL_NAME}`;
/** Core knows a provider's executable by this name. */
export const EXECUTABLE = `terraform-provider-${LOCAL_NAME}_v${VERSION}`;

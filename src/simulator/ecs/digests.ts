import { createHash } from "node:crypto";
import { findImage, parseImageUri } from "../ecr/model.ts";
import type { Surroundings } from "../surroundings.ts";
import { containersOf } from "./failures.ts";
import type { Digests, Revision, TaskStop } from "./model.ts";

/** An image that ECR does not hold gets a digest that follows from its name. */
function digestOf({ regions }: Surroundings, uri: string): string {
  const address = parseImageUri(uri);
  const repository =
    address && regions.enter(address.account, address.region).repositories.get(address.repositoryName);
  const pushed = address && repository && findImage(repository, address);
  return pushed?.digest ?? uri.split("@")[1] ?? `sha256:${createHash("sha256").update(uri).digest("hex")}`;
}

/** What a pull finds now, for each container but the one that `failure` blames. */
export function pullImages(region: Surroundings, revision: Revision, failure?: TaskStop): Digests {
  const pulled = containersOf(revision).filter(({ name }) => name !== failure?.container?.name);
  return new Map(pulled.map(({ name, image = "" }) => [name, digestOf(region, image)]));
}

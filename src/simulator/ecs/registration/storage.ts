import type * as Ecs from "@aws-sdk/client-ecs";
import type { Definition } from "./normalize.ts";
import type { Problems } from "./problems.ts";

function* efsProblems(efs: Ecs.EFSVolumeConfiguration): Problems {
  const { accessPointId, iam } = efs.authorizationConfig ?? {};
  if (accessPointId && efs.rootDirectory && efs.rootDirectory !== "/")
    yield 'When using an EFS access point, the root directory must either be set to "/" or be omitted.';
  if (efs.transitEncryption === "ENABLED") return;
  if (iam === "ENABLED") yield "EFS IAM authorization requires TransitEncryption to be enabled.";
  if (accessPointId) yield "EFS access points require TransitEncryption to be enabled.";
  if (efs.transitEncryptionPort) yield "TransitEncryptionPort requires that TransitEncryption is enabled.";
}

export function* storageProblems(definition: Definition): Problems {
  const { containerDefinitions, volumes, ephemeralStorage, requiresCompatibilities = [] } = definition;
  for (const { sourceVolume } of containerDefinitions.flatMap(({ mountPoints = [] }) => mountPoints))
    if (!volumes.some(({ name }) => name === sourceVolume)) yield `Unknown volume '${sourceVolume}'.`;
  for (const { efsVolumeConfiguration: efs } of volumes) if (efs) yield* efsProblems(efs);
  if (!ephemeralStorage) return;
  if (requiresCompatibilities.includes("EC2") && !requiresCompatibilities.includes("FARGATE"))
    yield "Tasks using the EC2 launch type do not support EphemeralStorage.";
  const { sizeInGiB = 0 } = ephemeralStorage;
  if (sizeInGiB < 21 || sizeInGiB > 200) yield "EphemeralStorage size must be between 21 and 200 GiB.";
}

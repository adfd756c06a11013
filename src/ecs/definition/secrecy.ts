// Two slips put a secret where a name belongs: a variable named `TOKEN=…`, and a password pasted into `valueFrom`.

import type { ContainerDefinition } from "@aws-sdk/client-ecs";
import { parseArn } from "../names.ts";

const HIDDEN = "(hidden)";

/** The name of a variable, label or key, without whatever follows a `=` or a space in it. */
export function shownName(name: string): string {
  return name.replace(/(?<=\S\s|=).+/s, "…");
}

function referencesIn(containers: readonly ContainerDefinition[]): string[] {
  return containers
    .flatMap(({ secrets = [], logConfiguration, repositoryCredentials }) => [
      ...[...secrets, ...(logConfiguration?.secretOptions ?? [])].map(({ valueFrom }) => valueFrom),
      repositoryCredentials?.credentialsParameter,
    ])
    .flatMap((reference) => reference || []);
}

/** What ECS says of these containers, without the secrets that either slip may have put into it. */
export function withoutMisplacedSecrets(text: string, containers: readonly ContainerDefinition[]): string {
  const names = containers
    .flatMap(({ environment = [], secrets = [], dockerLabels = {} }) => [
      ...[...environment, ...secrets].map(({ name = "" }) => name),
      ...Object.keys(dockerLabels),
    ])
    .filter((name) => shownName(name) !== name);
  const replacements = new Map([
    ...names.map((name) => [name, shownName(name)] as const),
    ...referencesIn(containers).flatMap((each) => (parseArn(each) ? [] : [[each, HIDDEN] as const])),
  ]);
  return [...replacements]
    .sort(([a], [b]) => b.length - a.length)
    .reduce((rest, [secret, shown]) => rest.replace(wholeWords(secret), () => shown), text);
}

function wholeWords(text: string): RegExp {
  return new RegExp(`(?<![a-z0-9])${text.replace(/[^\w\s]/g, "\\$&")}(?![a-z0-9])`, "gi");
}

/** Where a task that could not start names its parameters: in a list of the missing ones, or in the ARN of a denial. */
const PARAMETERS =
  /(?<=invalid (?:ssm )?parameters: )[\w./:-]+(?:, ?[\w./:-]+)*|(?<=:parameter\/)[\w./:-]*\w/gi;

/** A reason or an event from ECS, without the parameters that it names, unless `containers` give them by ARN. */
export function withoutParameterNames(text: string, containers: readonly ContainerDefinition[] = []): string {
  const arns = referencesIn(containers).filter(parseArn);
  const isInArn = (name: string): boolean =>
    !!parseArn(name) || arns.some((arn) => arn.endsWith(`:parameter/${name.replace(/^\//, "")}`));
  return text.replace(PARAMETERS, (list) =>
    list.replace(/[^, ]+/g, (name) => (isInArn(name) ? name : HIDDEN)),
  );
}

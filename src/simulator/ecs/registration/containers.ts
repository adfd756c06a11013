import type * as Ecs from "@aws-sdk/client-ecs";
import type { Definition } from "./normalize.ts";
import { firstDuplicate, isSet, type Problems } from "./problems.ts";

type Container = Ecs.ContainerDefinition;

export function* listProblems({ containerDefinitions: containers }: Definition): Problems {
  if (containers.length === 0) yield "Container list cannot be empty.";
  if (containers.length > 10) yield "Too many containers. A task definition can have at most 10.";
  for (const { name, image } of containers) {
    if (!name) yield "Container.name should not be null or empty.";
    else if (!/^[\w-]{1,255}$/.test(name)) yield "Container.name contains invalid characters.";
    if (!image) yield "Container.image should not be null or empty.";
    else if (/[\s$]/.test(image)) yield "Container.image contains invalid characters.";
  }
  if (firstDuplicate(containers.map(({ name }) => name)))
    yield "Container names must be unique within a task definition.";
  if (!containers.some(({ essential }) => essential))
    yield "Task definition doesn't have any essential container.";
}

export function* roleAndLogProblems({ containerDefinitions, executionRoleArn }: Definition): Problems {
  for (const { secrets, repositoryCredentials, logConfiguration: log } of containerDefinitions) {
    if (isSet(secrets) && !executionRoleArn)
      yield "When you are specifying container secrets, you must also specify a value for 'executionRoleArn'.";
    const missing = ["awslogs-region", "awslogs-group"].filter((option) => !log?.options?.[option]);
    if (log?.logDriver === "awslogs" && missing.length > 0)
      yield `Log driver awslogs requires options: ${missing.join(", ")}`;
    const hasToken =
      log?.options?.["splunk-token"] || log?.secretOptions?.some(({ name }) => name === "splunk-token");
    if (log?.logDriver === "splunk" && !hasToken) yield "Log driver splunk requires options: splunk-token";
    if (repositoryCredentials?.credentialsParameter === "")
      yield "The repository credentials parameter should not be null or empty.";
  }
}

function waitsForItself(container: Container, containers: readonly Container[]): boolean {
  const awaitedBy = ({ dependsOn = [] }: Container) =>
    containers.filter(({ name }) => dependsOn.some(({ containerName }) => containerName === name));
  // A loop over a set also visits what it adds.
  const awaited = new Set(awaitedBy(container));
  for (const other of awaited) for (const next of awaitedBy(other)) awaited.add(next);
  return awaited.has(container);
}

function* dependencyProblems(container: Container, containers: readonly Container[]): Problems {
  for (const { containerName, condition } of container.dependsOn ?? []) {
    const other = containers.find(({ name }) => name === containerName);
    if (!other) yield `Cannot depend on container '${containerName}' because it does not exist.`;
    else if ((condition === "SUCCESS" || condition === "COMPLETE") && other.essential)
      yield "A dependency container with SUCCESS or COMPLETE condition cannot be an essential container.";
    else if (condition === "HEALTHY" && !other.healthCheck)
      yield "A dependency container with HEALTHY condition must have health check configured.";
  }
  if (waitsForItself(container, containers)) yield "Container dependsOn contains a cycle";
}

const healthCheckRanges = [
  ["interval", 5, 300],
  ["timeout", 2, 60],
  ["retries", 1, 10],
  ["startPeriod", 0, 300],
] as const;

function* timingProblems({
  name,
  healthCheck,
  restartPolicy,
  startTimeout,
  stopTimeout,
}: Container): Problems {
  for (const [moment, seconds = 2] of Object.entries({ start: startTimeout, stop: stopTimeout }))
    if (seconds < 2) yield `Granular ${moment} timeout on container '${name}' must be at least 2 seconds.`;
  for (const [setting, min, max] of healthCheckRanges) {
    const value = healthCheck?.[setting] ?? min;
    const must = `Health check ${setting} must be`;
    if (value < min) yield `${must} greater than or equal to the minimum allowed value ${min}.`;
    if (value > max) yield `${must} less than or equal to the maximum allowed value ${max}.`;
  }
  const period = restartPolicy?.restartAttemptPeriod;
  if (period !== undefined && (period < 60 || period > 1800))
    yield `The 'restartAttemptPeriod' setting for container '${name}' must be between 60 and 1800.`;
}

function* firelensProblems(container: Container, containers: readonly Container[]): Problems {
  const hasRouter = containers.some(({ firelensConfiguration }) => firelensConfiguration);
  const usesRouter = ({ logConfiguration }: Container) => logConfiguration?.logDriver === "awsfirelens";
  if (usesRouter(container) && !hasRouter)
    yield "When awsfirelens log driver is specified in log configuration, a firelens configuration object must be configured in one of the containers.";
  if (hasRouter && !containers.some(usesRouter))
    yield "When a firelensConfiguration object is specified, at least one container has to be configured with the awsfirelens log driver.";
}

/** Whatever is no ARN counts as the name of a parameter, which may end in a version or a label. */
const secretReference = /^(arn:[^:]+:(secretsmanager|ssm):.+|[\w./-]+(:[\w.-]+)?)$/;

function* variableProblems({ environment = [], environmentFiles = [], secrets = [] }: Container): Problems {
  if (environmentFiles.length > 10)
    yield "The maximum number of environment files was exceeded. Specify ten or less and try again.";
  const variables = new Set(environment.map(({ name }) => name));
  const shared = secrets.find(({ name }) => variables.has(name));
  if (shared)
    yield `The secret name must be unique and not shared with any new or existing environment variables set on the container, such as '${shared.name}'.`;
  const repeated = firstDuplicate(secrets.map(({ name }) => name));
  if (repeated) yield `Duplicate secret names found: ${repeated}. Each secret name must be unique.`;
  for (const { name, valueFrom = "" } of secrets) {
    if (!secretReference.test(valueFrom))
      yield `The Systems Manager parameter name specified for secret ${name} is invalid.`;
  }
  if (environment.some(({ name }) => !name?.trim()))
    yield "Environment variable name cannot be null or blank.";
}

export function* settingProblems({ containerDefinitions: containers }: Definition): Problems {
  for (const check of [dependencyProblems, timingProblems, firelensProblems, variableProblems])
    for (const container of containers) yield* check(container, containers);
}

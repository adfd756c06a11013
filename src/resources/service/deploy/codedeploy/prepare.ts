import type { RevisionLocation } from "@aws-sdk/client-codedeploy";
import { AwsError } from "../../../../aws/errors.ts";
import { OperationError } from "../../../../aws/operation-error.ts";
import { isDeclined } from "../../../../aws/writes.ts";
import { shortName } from "../../../../ecs/names.ts";
import { revisionsOf } from "../../../../ecs/revisions.ts";
import { quoted } from "../../../../framework/text.ts";
import type { GroupName, Hook, ReleaseOptions } from "../../code-deploy.ts";
import type { LookupCache } from "../lookup-cache.ts";
import type { Run } from "../run.ts";
import type { UpdateTarget } from "../steps.ts";
import { hooksIn } from "./appspec.ts";
import { getDeployment } from "./deployments.ts";
import { type Group, isGroupOf, namedGroup, nameOf } from "./groups.ts";

const OUTAGE_MS = 120_000;

export async function findGroup(
  run: Run,
  lookupCache: LookupCache,
  named: GroupName | undefined,
): Promise<GroupName> {
  let group = await lookUpGroup(run, lookupCache, named);
  if (!group) {
    lookupCache.forgetGroups();
    group = await lookUpGroup(run, lookupCache, named);
  }
  if (group && isGroupOf(group, run.address)) return nameOf(group);

  const which =
    named && `${quoted(named.deploymentGroupName)} in application ${quoted(named.applicationName)}`;
  const unnamed = `No group in ${run.aws.region} refers to it in cluster ${quoted(run.address.cluster)}.`;
  throw new OperationError(`The ${run.subject} has no CodeDeploy deployment group`, [
    `${which ? `The group ${which} ${group ? "deploys another service" : "does not exist"}.` : unnamed} ` +
      "Under CODE_DEPLOY, this change needs one. Nothing was changed.",
    named
      ? "Correct the code_deploy block."
      : "Create the aws_codedeploy_deployment_group first, with -target if need be.",
  ]);
}

/** The cache gives up on an outage as soon as a plan should, and an apply can wait longer. */
async function lookUpGroup(
  run: Run,
  lookupCache: LookupCache,
  named: GroupName | undefined,
): Promise<Group | undefined> {
  let cause: AwsError | undefined;
  for await (const _ of run.polls(OUTAGE_MS)) {
    try {
      return await lookupCache.group(run.address, named);
    } catch (thrown) {
      if (!(thrown instanceof AwsError)) throw thrown;
      cause = thrown;
      if (cause.failure !== "uncertain") break;
    }
  }
  if (cause?.failure !== "denied") throw cause;
  const advice = named
    ? "Allow it on that group, and apply again."
    : "Name the group in code_deploy { application, deployment_group }, which needs only " +
      "codedeploy:BatchGetDeploymentGroups on it. Discovering it needs access to all applications, " +
      "which a role that is narrowed to its own does not have.";
  throw new OperationError(
    `The deployment group of ${run.subject} cannot be looked up`,
    [`${cause.action} was denied: ${cause.message}`, `Nothing was changed. ${advice}`],
    { cause },
  );
}

/** An AppSpec without the user's hooks would skip their checks, so it is refused rather than guessed. */
export async function findHooks(
  run: Run,
  name: GroupName,
  options: ReleaseOptions,
): Promise<readonly Hook[]> {
  if (options.hooks) return options.hooks;
  const group = await namedGroup(run.aws, name, run.limits);
  const lastId = group?.lastSuccessfulDeployment?.deploymentId;
  if (!lastId) return [];

  let why = "its AppSpec is not one that CodeDeploy hands out, or is neither JSON nor YAML";
  try {
    const content = await appSpecOf(run, name, lastId);
    const hooks = content === undefined ? undefined : await hooksIn(content);
    if (hooks) return hooks;
  } catch (thrown) {
    if (!isDeclined(thrown)) throw thrown;
    why = `${thrown.action} failed: ${thrown.message}`;
  }
  throw new OperationError(`The CodeDeploy hooks of ${run.subject} cannot be read`, [
    `A release carries over the hooks of the last successful deployment, ${lastId}, but ${why.replace(/\.$/, "")}. ` +
      "No deployment was started.",
    "Name them in code_deploy { hooks = { BeforeAllowTraffic = … } }, or write hooks = {} if there are none.",
  ]);
}

async function appSpecOf(
  run: Run,
  { applicationName }: GroupName,
  deploymentId: string,
): Promise<string | undefined> {
  const contentOf = (revision: RevisionLocation | undefined): string | undefined =>
    revision?.appSpecContent?.content ?? revision?.string?.content;
  const { revision } = await getDeployment(run.aws, deploymentId, run.limits);
  if (!revision?.appSpecContent && !revision?.string) return undefined;
  const registered = async (): Promise<RevisionLocation | undefined> =>
    (await run.aws.codeDeploy.getApplicationRevision({ applicationName, revision }, run.limits)).revision;
  return contentOf(revision) ?? contentOf(await registered());
}

/** A service goes on running a deregistered revision, but no AppSpec may name one. */
export async function checkRevisionIsActive(run: Run, { target, fields }: UpdateTarget): Promise<void> {
  const taskDefinition = target.task_definition ?? "";
  const revision = await run.optional((limits) => revisionsOf(run.aws).read(taskDefinition, limits));
  if ((revision?.description.status ?? "ACTIVE") === "ACTIVE") return;
  const which = fields.includes("task_definition") ? "The new revision" : "The running revision";
  throw new OperationError(`The ${run.subject} cannot be released on an INACTIVE task definition`, [
    `${which}, ${shortName(taskDefinition)}, was deregistered, and every CodeDeploy deployment must name an ACTIVE one. ` +
      "No deployment was started.",
    "Register a new revision and set task_definition to it, or have the pipeline that owns it release one. " +
      "skip_destroy = true on aws_ecs_task_definition keeps old revisions ACTIVE.",
  ]);
}

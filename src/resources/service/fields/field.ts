import type { CreateServiceRequest, Deployment, Service, UpdateServiceRequest } from "@aws-sdk/client-ecs";
import type { TagPolicy } from "../../../ecs/tags.ts";
import type { Argument } from "../../../framework/arguments.ts";
import type { Findings, Rule as RuleOf, Rules } from "../../../framework/rules.ts";
import type { Diagnostic } from "../../../terraform/diagnostic.ts";
import type { Value, ValueObject } from "../../../terraform/value.ts";
import type { LookupRequest, Lookups } from "../lookups.ts";
import type { DesiredState, Diff, Ownership, PlanInput } from "../plan/stages.ts";
import type { Controller, FieldName, Spec } from "../spec.ts";
import type { PrivateState } from "../state/private-state.ts";

/** One setting that ECS holds about a service. A plain one needs only the members that are not optional. */
export interface Field<T> extends Argument {
  readonly doc: string;
  /** How a change reaches the service under each controller. */
  readonly route: Routes;
  /** What a change does to tasks. Without it, nothing. */
  readonly effect?: "restart" | "new-tasks" | "scale";
  /** It names what a deployment runs, so deployments are its owner's. */
  readonly isRevision?: true;
  /** What leaving the field out means. Without it, the default. */
  readonly omitted?: "keep" | "keep-unless-ours";
  /** The field that a service has instead of this one. Setting either clears the other. */
  readonly alternative?: FieldName;
  /** The changes that AWS cannot make although the route allows others. */
  readonly replaces?: {
    readonly when: string;
    because(before: Spec, after: Spec, lookups: Lookups): string | undefined;
  };
  /** A change that no plan can rule out, and that ECS then refuses or ignores. */
  readonly mayFail?: {
    /** Matches ECS's refusal. */
    readonly refusal: RegExp;
    /** `summary` continues "The service …". Undefined if this is not such a change. */
    explain(target: Spec): { summary: string; reason?: string; advice: string } | undefined;
    /** What the failure reveals. */
    remember?(service: Service): PrivateState;
  };
  readonly validate?: Rules<Spec>;

  read(live: Live): T | undefined;
  /** Serves create and update alike. Given nothing, it gives what clears the field. */
  write(value: T | undefined, spec: Spec): RequestPart;
  /** Takes the place of `write` in an update that needs more than the value. */
  update?(target: Spec, live: Spec): RequestPart;
  /** Whether a create sends it even at its default. */
  isRequired?(spec: Spec): boolean;

  /** Its value in a configuration, plan or state, where that is not simply its argument's. */
  fromValues?(values: ValueObject): T | undefined;
  /** Its value once the other fields have had their say. */
  normalize?(spec: Spec): T | undefined;
  /** The live value, but in the configured form where the two are equivalent by more than their shape. */
  align?(live: Spec, configured: Spec, lookups: Lookups): T | undefined;
  /** The lookups that `align` needs. */
  needs?(live: Spec, configured: Spec): LookupRequest | undefined;
  /** What may stand in for lookups once the service is known to have been given the configured value. */
  assume?(live: Spec, configured: Spec): Lookups;
  /** Whether the feature is switched on. Without it, any value but the default is. */
  isEnabled?(value: T | undefined): boolean;
  /** Whether it guards deployments, so that keeping it without a word could surprise. */
  isProtection?(value: T | undefined): boolean;

  readonly plan?: Planning;
  readonly state?: Storing;
  readonly hashicorp?: UnderHashicorp;
}

/** Where a field departs from the planner's general rules, in the order in which the planner asks. */
interface Planning {
  /** Values that the configuration stands for, such as a name that a prefix will generate. */
  expand?(input: PlanInput): ValueObject | undefined;
  /** Whether it keeps its stored value. Undefined leaves that to the general rule, here and in `isChanged`. */
  isIgnored?(ownership: Ownership): boolean | undefined;
  /** The stored block that omitted members come from, where it has to be in the configured form first. */
  stored?(ownership: Ownership): Value | undefined;
  needs?(desired: DesiredState): LookupRequest;
  /** What the service has to become, although the configuration does not name it. */
  implies?(spec: Spec, desired: DesiredState, lookups: Lookups): Spec | undefined;
  isChanged?(desired: DesiredState, lookups: Lookups): boolean | undefined;
  /** Whether an unfinished deployment that changed it is someone else's, although the configuration agrees with it. */
  isOthersDeployment?(desired: DesiredState, lookups: Lookups): boolean;
  /** For a field that differs only if a lookup changes before the apply: whether an update stores it, or sends it too. */
  withAnyUpdate?(diff: Diff): "store" | "send" | undefined;
  /** Its planned attributes. */
  attributes?(diff: Diff): ValueObject | undefined;
  /** The attributes that, if they are omitted, cannot be known until the apply. */
  unknownAttributes?(diff: Diff): readonly (string | false)[];
  /** The errors and warnings of an update in place. */
  readonly diagnostics?: readonly PlanRule[];
  /** The errors and warnings of a replacement. */
  readonly onReplace?: readonly PlanRule[];
}

/** A read of the service, to be turned into state. */
export interface Observation {
  readonly service: Service;
  readonly live: Spec;
  /** The last known state, as a spec and as attributes. */
  readonly configured: Spec;
  readonly values: ValueObject;
  readonly tags: TagPolicy;
  readonly isAfterApply?: boolean;
}

interface Storing {
  /** Under EXTERNAL the service shows its primary task set's value, which is not this resource's drift. */
  readonly followsTaskSet?: true;
  /** Its attributes in state, where they are not simply the live value. */
  attributes?(observation: Observation): ValueObject | undefined;
  /** What older state lacks, where a default would be wrong. */
  upgrade?(stored: ValueObject): ValueObject;
  /** What this read reveals and a later one may hide. */
  remember?(observation: Observation, privateState: PrivateState): PrivateState;
  /** What a refresh has to say, given its lookups. */
  warning?(configured: Spec, lookups: Lookups): Diagnostic | false;
}

/** The UpdateService call that hashicorp/aws makes. */
export interface HashicorpUpdate {
  readonly prior: ValueObject;
  readonly planned: ValueObject;
  readonly before: Spec;
  readonly after: Spec;
  /** The controller that judges the call, unless it is not known yet. */
  readonly controller: Controller | undefined;
  /** The fields in the request that ask for something new, or may. */
  readonly changed: readonly FieldName[];
  readonly unknown: readonly FieldName[];
}

/** How hashicorp/aws treats the field, for `ecsteady check`. */
interface UnderHashicorp {
  /** What it leaves out of an update: any change, or the removal of the block. */
  readonly omits?: "change" | "removal";
  /** Whether it drops the planned value before sending. */
  drops?(spec: Spec): boolean;
  /** Why AWS refuses an update that is sound in itself, in the form in which it is sent. */
  refusal?(update: HashicorpUpdate): string | false;
  /** What to do about a replacement that this field forces, and that ecsteady would avoid. */
  avoidReplacement?(diff: Diff): string | false;
  /** It is the likeliest cause of a replacement for which an old core names none. */
  readonly isUsualCause?: true;
  /** Continues "ecsteady releases such a change through CodeDeploy". */
  readonly underCodeDeploy?: string;
}

export type Rule = RuleOf<Spec>;
export type PlanRule = (diff: Diff) => Findings;
export type RequestPart = Partial<CreateServiceRequest & UpdateServiceRequest>;

export interface Live {
  readonly service: Service;
  /** The PRIMARY deployment, the only place where ECS shows some fields. */
  readonly deployment: Deployment | undefined;
  /** What runs: the service, with whatever CodeDeploy's PRIMARY task set says instead. */
  readonly running: Service;
}

export type Route =
  | "update"
  | "tags"
  /** An UpdateService of its own, between deployments. */
  | "controller"
  | "codedeploy"
  | "replace"
  /** The field belongs to task sets, which this resource does not manage. */
  | "task-set"
  /** The controller lacks the feature; it can only be switched off. */
  | "unsupported";

type Routes = Readonly<Record<Controller, Route>>;

export const always = (route: Route): Routes => ({ ECS: route, CODE_DEPLOY: route, EXTERNAL: route });
export const IMMUTABLE = always("replace");
export const ON_THE_SERVICE = always("update");
export const WITH_THE_TASKS: Routes = { ECS: "update", CODE_DEPLOY: "codedeploy", EXTERNAL: "task-set" };
export const ECS_ONLY: Routes = { ECS: "update", CODE_DEPLOY: "unsupported", EXTERNAL: "unsupported" };

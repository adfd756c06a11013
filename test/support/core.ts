import assert from "node:assert/strict";
import type { Clock } from "../../src/aws/clock.ts";
import { createProvider } from "../../src/provider/provider.ts";
import { SERVICE_SCHEMA } from "../../src/resources/service/schema.ts";
import { TASK_DEFINITION_SCHEMA } from "../../src/resources/task-definition/schema.ts";
import { endpointNames } from "../../src/simulator/index.ts";
import { type Diagnostic, formatPath, hasErrors } from "../../src/terraform/diagnostic.ts";
import { sameObject } from "../../src/terraform/plan-check.ts";
import type { Instance, PlanRequest, PlanResult, Provider, Resource } from "../../src/terraform/provider.ts";
import type { Block } from "../../src/terraform/schema.ts";
import { conform } from "../../src/terraform/stored.ts";
import { isWhollyKnown, UNKNOWN, type ValueObject } from "../../src/terraform/value.ts";
import { assertCompatible } from "./compatible.ts";
import { departures } from "./plan-rules.ts";

/** A resource block in Terraform's JSON syntax, with every block as a list. */
export type Config = Record<string, unknown>;

type Path = readonly (string | number)[];

type Action = "none" | "create" | "update" | "replace" | "delete";

export interface Outcome {
  readonly action: Action;
  readonly planned: ValueObject | null;
  /** Each as "path: summary. detail". */
  readonly errors: string[];
  readonly warnings: string[];
}

export interface PlanOptions {
  /** Hides parts of the configuration from the first plan. */
  readonly obscure?: (config: ValueObject) => ValueObject;
  /** Runs between the plan and its apply. */
  readonly meanwhile?: () => unknown;
  /** `-replace`. Unlike after a taint, the provider first plans an update of what exists. */
  readonly replace?: boolean;
}

interface SavedPlan {
  readonly outcome: Outcome;
  /** The delete of a replacement, for a caller that has work to do before the create. Otherwise `apply` does both. */
  readonly destroy?: (provider?: Provider) => Promise<Outcome>;
  /** Takes the configuration with every value known. Absent if the plan failed. */
  readonly apply?: (config: Config | null, provider?: Provider) => Promise<Outcome>;
}

type Work = (resource: Resource) => Promise<readonly Diagnostic[]>;

const SCHEMAS = { aws_ecs_service: SERVICE_SCHEMA, aws_ecs_task_definition: TASK_DEFINITION_SCHEMA };

type ResourceType = keyof typeof SCHEMAS;

/** Core's own error, when a stop leaves planned work undone. */
export const CANCELLED = "Operation cancelled.";

const NOTHING: Instance = { state: null, privateData: new Uint8Array() };

/**
 * Terraform's part for one resource, in process, so that thousands of applies fit in a test. It makes core's
 * checks on the second plan and the result. The scenarios hold the provider to the real one.
 */
export class Core {
  instance = NOTHING;
  tainted = false;
  /** More of the provider block. */
  settings: Config = {};
  /** The arguments of the provider block that are not known yet. */
  unknownSettings: string[] = [];
  /** The paths of `lifecycle { ignore_changes }`. */
  readonly ignoreChanges: Path[] = [];
  readonly progress: string[] = [];
  #provider: Provider | undefined;
  #stop: "none" | "interrupted" | "killed" = "none";

  constructor(
    private readonly endpoint: string,
    private readonly clock: Clock,
    private readonly type: ResourceType = "aws_ecs_service",
  ) {}

  /** Core for a task definition, in the same world and with the same provider block. */
  taskDefinition(): Core {
    return Object.assign(new Core(this.endpoint, this.clock, "aws_ecs_task_definition"), {
      settings: this.settings,
    });
  }

  get #schema(): Block {
    return SCHEMAS[this.type].block;
  }

  get state(): ValueObject {
    assert.ok(this.instance.state, `The ${this.type} is not in state.`);
    return this.instance.state;
  }

  /** Ctrl-C: core stops the provider, saves what the call under way returns, and starts no other apply. */
  interrupt(): void {
    if (this.#stop === "none") this.#stop = "interrupted";
    this.#provider?.stop();
  }

  /** Ctrl-C twice: core exits, so the call under way saves nothing and its diagnostics are never shown. */
  kill(): void {
    this.#stop = "killed";
    this.#provider?.stop();
  }

  async plan(config: Config | null, options: PlanOptions = {}): Promise<Outcome> {
    return (await this.#plan(config, options)).outcome;
  }

  /** Plans and applies, whatever comes of it. */
  async attempt(config: Config | null, options: PlanOptions = {}): Promise<Outcome> {
    const { outcome, apply } = await this.savePlan(config, options);
    if (!apply) return outcome;
    await options.meanwhile?.();
    return apply(config);
  }

  /** The two halves of `attempt`. Each starts a provider, unless it is given one that other resources share. */
  async savePlan(config: Config | null, options: PlanOptions, provider?: Provider): Promise<SavedPlan> {
    this.#stop = "none";
    let saved = { instance: this.instance, tainted: this.tainted };
    let { outcome, refreshed, first } = await this.#plan(config, options, provider);
    if (outcome.errors.length > 0) return { outcome };
    if (this.#stop !== "none") return { outcome: { ...outcome, errors: [CANCELLED] } };
    this.instance = refreshed;

    const step = async (provider: Provider | undefined, work: Work): Promise<Outcome> => {
      const diagnostics = await work(await this.#start(provider));
      if (this.#stop === "killed") {
        Object.assign(this, saved);
        return { ...outcome, errors: [CANCELLED] };
      }
      saved = { instance: this.instance, tainted: this.tainted };
      const { errors, warnings } = sorted(diagnostics);
      outcome = { ...outcome, errors, warnings: [...outcome.warnings, ...warnings] };
      return outcome;
    };
    // The delete of a replacement gets the private data that was planned for the new instance.
    const destroy = (provider?: Provider) =>
      step(provider, (resource) => this.#delete(resource, (first ?? refreshed).privateData));
    const apply = async (known: Config | null, shared?: Provider) => {
      if (outcome.action === "none") return outcome;
      const provider = shared ?? (await this.startProvider());
      if (outcome.action === "delete") return destroy(provider);
      if (outcome.action === "replace" && this.instance.state) {
        const destroyed = await destroy(provider);
        if (destroyed.errors.length > 0) return destroyed;
      }
      if (this.#stop !== "none") return { ...outcome, errors: [CANCELLED] };
      return step(provider, (resource) => this.#apply(resource, conform(this.#schema, known), first.state));
    };
    return { outcome, destroy: outcome.action === "replace" ? destroy : undefined, apply };
  }

  async #delete(resource: Resource, privateData: Uint8Array): Promise<readonly Diagnostic[]> {
    const result = await resource.apply({
      prior: this.instance.state,
      planned: null,
      config: null,
      privateData,
    });
    this.instance = result.state ? result : NOTHING;
    this.tainted &&= result.state !== null;
    return result.diagnostics;
  }

  /** Fails unless the apply succeeds and the plan after it is empty. */
  async apply(config: Config | null, options: PlanOptions = {}): Promise<Outcome> {
    const outcome = await this.attempt(config, options);
    assert.deepEqual(outcome.errors, []);
    const next = await this.#plan(config, {});
    assert.deepEqual(next.outcome.errors, []);
    if (next.outcome.action !== "none") assert.deepEqual(next.outcome.planned, next.refreshed.state);
    assert.equal(next.outcome.action, "none");
    return outcome;
  }

  /** The errors of a plan or apply that has to fail. */
  async fails(config: Config | null, options: PlanOptions = {}): Promise<string> {
    const { errors } = await this.attempt(config, options);
    assert.ok(errors.length > 0, "The apply was meant to fail.");
    return errors.join("\n");
  }

  /** The arguments that a refresh would change in state. It saves nothing. */
  async drift(): Promise<string[]> {
    const { state } = await (await this.#start()).read(this.state, this.instance.privateData);
    const isSame = (name: string) =>
      state && sameObject(this.#schema, this.state, { ...this.state, [name]: state[name] });
    return Object.keys(this.state).filter((name) => !isSame(name));
  }

  async import(id: string): Promise<string[]> {
    const resource = await this.#start();
    const imported = await resource.import(id);
    if (imported.state) this.instance = await resource.read(imported.state, imported.privateData);
    return sorted(imported.diagnostics).errors;
  }

  /** A new provider process, as core starts for each plan and each apply. */
  async startProvider(): Promise<Provider> {
    const showProgress = (line: string) => this.progress.push(line);
    this.#provider = createProvider({
      clock: this.clock,
      random: () => 0.5,
      env: ENVIRONMENT,
      log: () => {},
      showProgress,
    });
    const endpoints = [Object.fromEntries(endpointNames.map((name) => [name, this.endpoint]))];
    const block = { region: "us-east-1", access_key: "AKIASIMULATED", secret_key: "simulated", endpoints };
    await this.#provider.configure({
      ...conform(this.#provider.schema.block, { ...block, ...this.settings }),
      ...Object.fromEntries(this.unknownSettings.map((name) => [name, UNKNOWN])),
    });
    return this.#provider;
  }

  async #start(provider?: Provider): Promise<Resource> {
    this.#provider = provider ?? (await this.startProvider());
    return this.#provider.resources[this.type];
  }

  async #plan(
    written: Config | null,
    { obscure = (config) => config, replace }: PlanOptions,
    provider?: Provider,
  ) {
    const resource = await this.#start(provider);
    const config = written && obscure(conform(this.#schema, written));
    const diagnostics = config ? [...resource.validate(config).diagnostics] : [];
    let refreshed = this.instance;
    if (refreshed.state && !hasErrors(diagnostics)) {
      const { state } = resource.upgrade(1, { json: JSON.stringify(refreshed.state) });
      const read = await resource.read(state, refreshed.privateData);
      diagnostics.push(...read.diagnostics);
      refreshed = read.state ? read : NOTHING;
    }

    let action: Action = refreshed.state ? "delete" : "none";
    let first: PlanResult | undefined;
    if (config && !hasErrors(diagnostics)) {
      const prior = this.tainted ? null : refreshed.state;
      const { privateData } = prior ? refreshed : NOTHING;
      first = await planChecked(resource, { prior, config: this.#ignoring(config, prior), privateData });
      diagnostics.push(...first.diagnostics);
      action = replace && prior ? "replace" : actionOf(this.#schema, prior, first);
      if (action === "replace" && !hasErrors(diagnostics)) {
        first = await planChecked(resource, { prior: null, config, privateData: first.privateData });
        diagnostics.push(...first.diagnostics.filter(({ severity }) => severity === "error"));
      }
      if (this.tainted && refreshed.state) action = "replace";
    }
    return { refreshed, first, outcome: { action, planned: first?.state ?? null, ...sorted(diagnostics) } };
  }

  #ignoring(config: ValueObject, prior: ValueObject | null): ValueObject {
    return prior ? this.ignoreChanges.reduce((sum, path) => copyAt(path, prior, sum), config) : config;
  }

  async #apply(resource: Resource, written: ValueObject, first: ValueObject): Promise<readonly Diagnostic[]> {
    const { state: prior, privateData } = this.instance;
    const invalid = resource.validate(written).diagnostics;
    if (hasErrors(invalid)) return invalid;
    const config = this.#ignoring(written, prior);
    const second = await planChecked(resource, { prior, config, privateData });
    if (hasErrors(second.diagnostics)) return second.diagnostics;
    assert.notEqual(
      actionOf(this.#schema, prior, second),
      "replace",
      "The second plan replaces, and the first did not.",
    );
    assertCompatible(this.#schema, first, second.state, "second plan");
    if (actionOf(this.#schema, prior, second) === "none") return [];

    const result = await resource.apply({
      prior,
      config: written,
      planned: second.state,
      privateData: second.privateData,
    });
    assert.ok(isWhollyKnown(result.state), "The result holds an unknown.");
    const failed = hasErrors(result.diagnostics);
    if (!failed) assertCompatible(this.#schema, second.state, result.state, "result");
    if (result.state) this.instance = result;
    if (!prior) this.tainted = failed && result.state !== null;
    return result.diagnostics;
  }
}

const ENVIRONMENT = {
  AWS_EC2_METADATA_DISABLED: "true",
  AWS_CONFIG_FILE: "/dev/null",
  AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
};

export function valuesOf(config: Config): ValueObject {
  return conform(SERVICE_SCHEMA.block, config);
}

/** `target`, with what `source` has at `path`. */
function copyAt([step, ...rest]: Path, source, target) {
  if (step === undefined) return source;
  if (source?.[step] === undefined || target?.[step] === undefined) return target;
  const value = copyAt(rest, source[step], target[step]);
  return Array.isArray(target) ? target.with(Number(step), value) : { ...target, [step]: value };
}

/** A plan asks for the legacy type system exactly when core would refuse it otherwise. */
async function planChecked(resource: Resource, request: PlanRequest): Promise<PlanResult> {
  const plan = await resource.plan(request);
  if (hasErrors(plan.diagnostics)) return plan;
  const found = departures(resource.schema.block, plan.state, request.config, request.prior);
  assert.equal(
    plan.legacyTypeSystem,
    found.length > 0,
    `The plan departs from its configuration at: ${found}`,
  );
  return plan;
}

function actionOf(schema: Block, prior: ValueObject | null, { state, requiresReplace }: PlanResult): Action {
  if (!prior) return "create";
  if (requiresReplace.length > 0) return "replace";
  return sameObject(schema, prior, state) ? "none" : "update";
}

function sorted(diagnostics: readonly Diagnostic[]) {
  const texts = (wanted: string) =>
    diagnostics
      .filter(({ severity }) => severity === wanted)
      .map(({ path, summary, detail }) => `${path ? `${formatPath(path)}: ` : ""}${summary}. ${detail}`);
  return { errors: texts("error"), warnings: texts("warning") };
}

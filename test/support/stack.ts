import type { ValueObject } from "../../src/terraform/value.ts";
import { CANCELLED, type Config, type Core, type Outcome } from "./core.ts";

interface StackOptions {
  /** Runs before the apply of each resource. */
  readonly meanwhile?: (core: Core) => unknown;
  /** `-replace` of the service. */
  readonly replace?: boolean;
}

/**
 * Terraform's part for a service and the task definition whose ARN it takes. Both are planned in one provider process,
 * and applied in order in another. The configuration is the service's, with the definition's as `task_definition`.
 */
export class Stack {
  readonly definition: Core;
  #isStopped = false;

  constructor(readonly service: Core) {
    this.definition = service.taskDefinition();
  }

  get cores(): Core[] {
    return [this.definition, this.service];
  }

  interrupt(): void {
    this.#stop("interrupt");
  }

  kill(): void {
    this.#stop("kill");
  }

  #stop(how: "interrupt" | "kill"): void {
    this.#isStopped = true;
    for (const core of this.cores) core[how]();
  }

  /** The plan is saved, and so is its refresh. */
  async plan(config: Config | null): Promise<Outcome> {
    return (await this.#plan(config)).outcome;
  }

  async attempt(config: Config | null, { meanwhile, replace }: StackOptions = {}): Promise<Outcome> {
    const { outcome, definition, service } = await this.#plan(config, replace);
    if (!definition.apply || !service?.apply) return outcome;

    const withArn = () => config && { ...config, task_definition: this.definition.state.arn };
    const provider = await this.service.startProvider();
    const steps = [
      { core: this.definition, apply: () => definition.apply(definitionIn(config), provider) },
      { core: this.service, apply: () => service.apply(withArn(), provider) },
    ];
    // A service that is replaced is gone before its task definition changes.
    if (service.destroy) steps.unshift({ core: this.service, apply: () => service.destroy(provider) });
    const warnings = new Set<string>();
    for (const { core, apply } of config ? steps : steps.toReversed()) {
      if (this.#isStopped) return { ...outcome, errors: [CANCELLED] };
      await meanwhile?.(core);
      const applied = await apply();
      for (const warning of applied.warnings) warnings.add(warning);
      if (applied.errors.length > 0) return { ...outcome, warnings: [...warnings], errors: applied.errors };
    }
    return { ...outcome, warnings: [...warnings] };
  }

  async #plan(config: Config | null, replace?: boolean) {
    this.#isStopped = false;
    const provider = await this.service.startProvider();
    const definition = await this.definition.savePlan(definitionIn(config), {}, provider);
    if (!definition.apply) return { outcome: definition.outcome, definition };

    const { action, planned, warnings } = definition.outcome;
    const obscure = (values: ValueObject) => ({ ...values, task_definition: planned.arn });
    const service = await this.service.savePlan(
      config && { ...config, task_definition: null },
      { obscure, replace },
      provider,
    );
    const outcome: Outcome = {
      ...service.outcome,
      ...(service.outcome.action === "none" && { action }),
      warnings: [...warnings, ...service.outcome.warnings],
    };
    return { outcome, definition, service };
  }
}

export const definitionIn = (config: Config | null) => config && (config.task_definition as Config);

// Terraform's part for several services at once, and for two applies of them that race.
import { CANCELLED, type Config, type Core, type Outcome } from "../../support/core.ts";
import { definitionIn } from "../../support/stack.ts";
import type { World } from "../../support/world.ts";
import type { VirtualTime } from "../sandbox.ts";

/** The services of one apply, each with the block of its task definition as `task_definition`. */
interface Apply {
  readonly services: readonly Config[];
  /** How long after the other it starts. */
  readonly afterMs?: number;
}

/** What a crowd takes in place of a configuration. Where it has both applies, they race. */
export type Applies = { readonly first?: Apply; readonly second?: Apply };

export const SECOND_KEY = "AKIASECOND";

const failureOf = (outcomes: Outcome[]) => outcomes.find(({ errors }) => errors.length > 0);
const summaryOf = (outcomes: Outcome[]): Outcome =>
  failureOf(outcomes) ?? outcomes.find(({ action }) => action !== "none") ?? outcomes[0];

/** One working folder, with a state of its own. It plans in one provider process, and applies side by side in another. */
class Folder {
  readonly services = new Map<string, Core>();
  readonly #definitions = new Map<string, Core>();
  /** How the latest attempt ended for each service. */
  outcomes: Outcome[] = [];
  applyStart?: { readonly at: number; readonly order: number };
  #isStopped = false;

  constructor(
    world: World,
    private readonly families: Record<string, string>,
    readonly accessKey: string,
  ) {
    for (const [name, family] of Object.entries(families)) {
      const core = Object.assign(world.another(), { settings: { access_key: accessKey } });
      this.services.set(name, core);
      this.#definitions.set(family, core.taskDefinition());
    }
  }

  get cores(): Core[] {
    return [...this.services.values(), ...this.#definitions.values()];
  }

  stop(how: "interrupt" | "kill"): void {
    this.#isStopped = true;
    for (const core of this.cores) core[how]();
  }

  async attempt(services: readonly Config[], beforeApply: () => Folder["applyStart"]): Promise<Outcome> {
    this.#isStopped = false;
    this.applyStart = undefined;
    const planner = await this.cores[0].startProvider();
    const templates = this.#forEachFamily(services, (core, block) => core.savePlan(block, {}, planner));
    const plans = await Promise.all(
      services.map(async (config) => {
        const template = await templates(config);
        if (!template.apply) return template;
        const obscure = (values) => ({ ...values, task_definition: template.outcome.planned.arn });
        return this.services
          .get(config.name)
          .savePlan({ ...config, task_definition: null }, { obscure }, planner);
      }),
    );
    const unlessStopped = async (work: () => Promise<Outcome>): Promise<Outcome> =>
      this.#isStopped ? { ...plans[0].outcome, errors: [CANCELLED] } : work();
    const failure = failureOf(plans.map(({ outcome }) => outcome));
    if (failure) {
      this.outcomes = plans.map(() => failure);
      return failure;
    }

    const provider = await this.cores[0].startProvider();
    this.applyStart = beforeApply();
    const registered = this.#forEachFamily(services, async (core, block, config) => {
      const { apply } = await templates(config);
      return { core, outcome: await unlessStopped(() => apply(block, provider)) };
    });
    this.outcomes = await Promise.all(
      services.map(async (config, index) => {
        const { core, outcome } = await registered(config);
        if (outcome.errors.length > 0) return outcome;
        const known = { ...config, task_definition: core.state.arn };
        return summaryOf([await unlessStopped(() => plans[index].apply(known, provider)), outcome]);
      }),
    );
    return summaryOf(this.outcomes);
  }

  /** Starts `work` once for each task definition, and gives its result by service. */
  #forEachFamily<T>(services: readonly Config[], work: (core: Core, block: Config, config: Config) => T) {
    const results = new Map<string, T>();
    for (const [family, core] of this.#definitions) {
      const config = services.find(({ name }) => this.families[name] === family);
      results.set(family, work(core, definitionIn(config), config));
    }
    return ({ name }: Config) => results.get(this.families[name]);
  }
}

/** Ctrl-C reaches the first apply. */
export class Crowd {
  readonly names: string[];
  readonly folders: Record<keyof Applies, Folder>;

  constructor(
    world: World,
    families: Record<string, string>,
    private readonly time: VirtualTime,
  ) {
    this.names = Object.keys(families);
    this.folders = {
      first: new Folder(world, families, "AKIAFIRST"),
      second: new Folder(world, families, SECOND_KEY),
    };
  }

  get cores(): Core[] {
    return this.folders.first.cores;
  }

  interrupt(): void {
    this.folders.first.stop("interrupt");
  }

  kill(): void {
    this.folders.first.stop("kill");
  }

  async attempt(applies: Applies): Promise<Outcome> {
    const { folders, time } = this;
    // Nothing locks the state, so both start from the same.
    if (applies.first && applies.second)
      for (const [index, core] of folders.second.cores.entries()) core.instance = this.cores[index].instance;
    const run = async ([which, { services, afterMs = 0 }]: [string, Apply]) => {
      await time.sleep(afterMs);
      return folders[which].attempt(services, () => ({ at: time.now(), order: time.order() }));
    };
    return summaryOf(await Promise.all(Object.entries(applies).map(run)));
  }
}

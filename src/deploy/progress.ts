import type { Service, ServiceEvent } from "@aws-sdk/client-ecs";
import { printable } from "../service/words.ts";

/** Turns what a wait sees into lines, each said once. */
export class Progress {
  /** The service's events since the run began, oldest first. */
  readonly newEvents: ServiceEvent[] = [];
  #seen: Set<string | undefined> | undefined;
  #status = "";
  #eventsSaid = 0;

  constructor(
    private readonly name: string,
    private readonly report: (line: string) => void,
  ) {}

  /** What is being waited for. The last one also explains a timeout. */
  get lastStatus(): string {
    return this.#status;
  }

  status(text: string): void {
    if (text === this.#status) return;
    this.#status = text;
    this.#sayEvents();
    this.#say(text);
  }

  /** The events of the first view are history, and only mark where ours begin. */
  events({ events = [] }: Service): void {
    const seen = this.#seen;
    const unseen = seen ? events.filter(({ id }) => !seen.has(id)).reverse() : [];
    this.#seen = new Set([...(seen ?? []), ...events.map(({ id }) => id)]);
    this.newEvents.push(...unseen);
    // A run that never waits stays silent.
    if (this.#status !== "") this.#sayEvents();
  }

  #sayEvents(): void {
    for (const { message = "" } of this.newEvents.slice(this.#eventsSaid)) this.#say(message);
    this.#eventsSaid = this.newEvents.length;
  }

  #say(text: string): void {
    this.report(`${this.name}: ${printable(text)}`);
  }
}

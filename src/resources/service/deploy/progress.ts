import type { Service, ServiceEvent } from "@aws-sdk/client-ecs";
import { quoteReason } from "../../../ecs/evidence/quote.ts";
import { printable } from "../../../framework/text.ts";

/** What a wait is waiting for, and the command that moves it on when that is up to a person. */
export interface Status {
  readonly text: string;
  readonly command?: string;
}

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

  status(text: string, command?: string): void {
    // Core wraps the lines of an error unless they are indented, and a wrapped command cannot be pasted.
    const status = printable(text) + (command ? `:\n  ${printable(command)}` : "");
    if (status === this.#status) return;
    this.#status = status;
    this.#sayEvents();
    this.report(`${this.name}: ${status}`);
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
    for (const { message = "" } of this.newEvents.slice(this.#eventsSaid)) this.say(message);
    this.#eventsSaid = this.newEvents.length;
  }

  say(text: string): void {
    this.report(`${this.name}: ${quoteReason(text)}`);
  }
}

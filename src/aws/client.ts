import { actionOf, type Call, type Methods, type SdkClient, type Service, type Table } from "./call.ts";
import { classify } from "./classify.ts";
import { AwsError, attemptError, garbledReply, stoppedBeforeSending } from "./errors.ts";
import { unlessAborted } from "./promises.ts";
import { type CallContext, type Limits, withRetries } from "./retry.ts";
import { type Quota, TokenBucket } from "./token-bucket.ts";

/** Gets ready all that a request needs, credentials included. It runs before every attempt. */
export type Prepare = () => Promise<{ readonly sdk: SdkClient; readonly credentialSource?: string }>;

/** A read is cheap to send again. Giving up on a write leaves its outcome unknown. */
const REPLY_TIMEOUT_MS = { read: 10_000, write: 60_000 };

/** Paces, sends and retries the calls of one AWS service in one region. */
export class Client<T extends Table> {
  private readonly buckets = new Map<Quota, TokenBucket>();

  /**
   * A Proxy, because the names of the calls are in the table, which only the first call loads.
   * It has no `then`, or `await` would take it for a promise.
   */
  readonly methods = new Proxy({} as Methods<T>, {
    get: (_, name: string) =>
      name === "then" ? undefined : (input: never, limits: Limits) => this.call(name, input, limits),
  });

  constructor(
    private readonly service: Service<T>,
    readonly context: CallContext,
    private readonly prepare: Prepare,
  ) {}

  /** Waits for a token and sends one request. `input` is read last, so that a batch can fill meanwhile. */
  async attempt<Name extends keyof Methods<T> & string>(
    name: Name,
    input: () => Parameters<Methods<T>[Name]>[0],
    { signal, replySignal, beforeSend, deadline = Infinity }: Limits,
  ): Promise<Awaited<ReturnType<Methods<T>[Name]>>> {
    const { clock, log, secrets } = this.context;
    const { sdk, credentialSource } = await unlessAborted(this.prepare(), signal, stoppedBeforeSending);
    const { Command, action, kind, quota, replyHas } = await this.rowOf(name);
    const bucket = this.buckets.get(quota) ?? new TokenBucket(quota, clock);
    this.buckets.set(quota, bucket);

    return await bucket.pace(signal, async () => {
      await beforeSend?.();
      const sentAt = clock.now();
      if (kind !== "read" && sentAt >= deadline)
        throw attemptError("unsent", "Stopped", "The timeout passed before the call was sent.");
      const requestTimeout = REPLY_TIMEOUT_MS[kind === "read" ? "read" : "write"];
      try {
        const options = { abortSignal: signal, replySignal, requestTimeout };
        const output = await sdk.send(new Command(input() as never), options);
        if (replyHas && !Reflect.get(output, replyHas)) throw garbledReply(`it holds no ${replyHas}`);
        log(`${action}: done in ${Math.round(clock.now() - sentAt)} ms`);
        return output as Awaited<ReturnType<Methods<T>[Name]>>;
      } catch (thrown) {
        const error = classify(thrown, credentialSource);
        if (error.failure === "throttled") bucket.slowDown();
        log(secrets.scrub(`${action}: ${error.failure} (${error.code})`));
        throw error;
      }
    });
  }

  private async call(name: string, input: never, limits: Limits): Promise<unknown> {
    const row = await this.rowOf(name);
    if (row.kind !== "read" && this.context.readOnly) {
      const message =
        "The provider block sets read_only = true, so the call was not sent. Remove it to apply changes.";
      throw new AwsError("read-only", row.action, "ReadOnly", message);
    }
    return withRetries(this.context, row, limits, () => this.attempt(name, () => input, limits));
  }

  private async rowOf(name: string): Promise<Call & { readonly action: string }> {
    const table = await this.service.load();
    const row = table.calls[name];
    if (!row) throw new Error(`The table of ${this.service.id} has no call ${name}.`);
    return { ...row, action: actionOf(table, name) };
  }
}

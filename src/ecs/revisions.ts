import type { RegisterTaskDefinitionRequest, Tag, TaskDefinition } from "@aws-sdk/client-ecs";
import type { Aws, Limits } from "../aws/api.ts";
import type { Deadline } from "../aws/deadline.ts";
import { AwsError, stoppedBeforeSending } from "../aws/errors.ts";
import { unlessAborted } from "../aws/promises.ts";
import { type Delay, isRefusal, type Write, type Writes } from "../aws/writes.ts";
import { mapIn, pairsOf } from "../framework/json.ts";
import { memoize } from "../terraform/memoize.ts";
import { type Definition, definitionOf } from "./definition/definition.ts";
import { isReplyTo } from "./definition/normalize.ts";
import { withoutMisplacedSecrets } from "./definition/secrecy.ts";
import { isBareFamily, parseArn, shortName } from "./names.ts";
import type { Tags } from "./tags.ts";

/** One revision of a task definition. Only its status and its tags can change. */
export interface Revision {
  readonly arn: string;
  readonly description: TaskDefinition;
  readonly tags: Tags;
}

/** The only answer that means "there is none". ECS gives it the same status and code as many other refusals. */
const NO_SUCH_REVISION = /^ClientException: Unable to describe task definition/;
const COLLISION: Delay = {
  matches: /Too many concurrent attempts/i,
  forMs: 120_000,
  waitingFor: "another registration in the same family to end",
};
/** How long to look for a registration that got no answer. Sending it again would make a second revision. */
const FIND_MS = 10_000;
/** How many revisions others may have registered on top of ours meanwhile. */
const FIND_DEPTH = 10;

/** There is one for each region of a session, which all resources share. */
export const revisionsOf = memoize((aws: Aws) => new Revisions(aws));

class Revisions {
  readonly #reads = new Map<string, Promise<Revision | undefined>>();
  readonly #registrations = new Map<string | undefined, Promise<unknown>>();

  constructor(private readonly aws: Aws) {}

  /** A revision as this run has already read it, or else as it is now. A bare family is always asked for. */
  async read(reference: string, limits: Limits): Promise<Revision | undefined> {
    const earlier = this.#reads.get(shortName(reference));
    const known = earlier && (await unlessAborted(earlier, limits.signal, stoppedBeforeSending));
    // An ARN of another account ends in the same name.
    const isIt = known && (!parseArn(reference) || known.arn === reference);
    return isIt ? known : this.reread(reference, limits);
  }

  /** A revision as it is now, or the latest ACTIVE one of a bare family. Undefined only if ECS says there is none. */
  async reread(reference: string, limits: Limits): Promise<Revision | undefined> {
    const reading = this.aws.ecs
      .describeTaskDefinition({ taskDefinition: reference, include: ["TAGS"] }, limits)
      .then(({ taskDefinition, tags }) => this.#keep(taskDefinition, tags));
    // Whoever shares a read that fails asks again, under limits of their own.
    if (!isBareFamily(reference))
      this.#reads.set(
        shortName(reference),
        reading.catch(() => undefined),
      );
    try {
      return await reading;
    } catch (thrown) {
      if (isRefusal(thrown, NO_SUCH_REVISION)) return undefined;
      throw thrown;
    }
  }

  /** For a revision whose tags or status this run has changed. */
  forget(reference: string): void {
    this.#reads.delete(shortName(reference));
  }

  /** Registers exactly one revision. If that is known only after a failure, `writes.confirm` calls `record` then. */
  register(
    definition: Definition,
    tags: Tags,
    writes: Writes,
    deadline: Deadline,
    record?: (revision: Revision) => void,
  ): Promise<Revision> {
    // ECS refuses an empty list of tags.
    const request = { ...definition, ...(Object.keys(tags).length > 0 && { tags: pairsOf(tags) }) };
    return this.#inTurn(definition.family, deadline.limits, async () => {
      const latest = await this.reread(definition.family ?? "", deadline.limits);
      const write = { ...this.#registration(request, latest?.description.revision ?? 0), record };
      return writes.retryDuring([COLLISION], deadline, () => writes.send(write, deadline));
    });
  }

  /** The call has no token, so after a lost reply ours is the revision after `latest` that equals the request. */
  #registration(request: RegisterTaskDefinitionRequest, latest: number): Write<Revision> {
    const { tags, ...definition } = request;
    const isOurs = ({ description, tags: live }: Revision): boolean =>
      description.status === "ACTIVE" &&
      isReplyTo(definition, definitionOf(description)) &&
      (tags ?? []).every(({ key = "", value }) => live[key] === value);
    return {
      action: "ecs:RegisterTaskDefinition",
      send: async (limits) => {
        const reply = await this.aws.ecs.registerTaskDefinition(request, limits).catch((thrown: unknown) => {
          if (!(thrown instanceof AwsError) || thrown.failure !== "refused") throw thrown;
          const message = withoutMisplacedSecrets(thrown.message, request.containerDefinitions ?? []);
          throw new AwsError(thrown.failure, thrown.action, thrown.code, message);
        });
        return this.#keep(reply.taskDefinition, tags);
      },
      find: async (limits) => {
        const newest = (await this.reread(request.family ?? "", limits))?.description.revision ?? 0;
        for (let number = newest; number > Math.max(latest, newest - FIND_DEPTH); number--) {
          const revision = await this.read(`${request.family}:${number}`, limits);
          if (revision && isOurs(revision)) return revision;
        }
        return undefined;
      },
      findMs: FIND_MS,
      resend: true,
    };
  }

  /** ECS refuses registrations that overlap in one family. */
  #inTurn<T>(family: string | undefined, { signal }: Limits, work: () => Promise<T>): Promise<T> {
    const before = this.#registrations.get(family) ?? Promise.resolve();
    const result = unlessAborted(before, signal, stoppedBeforeSending).then(work);
    this.#registrations.set(family, Promise.allSettled([before, result]));
    return result;
  }

  #keep(description: TaskDefinition = {}, tags: readonly Tag[] = []): Revision {
    const revision = { arn: description.taskDefinitionArn ?? "", description, tags: mapIn(tags) };
    this.#reads.set(shortName(revision.arn), Promise.resolve(revision));
    return revision;
  }
}

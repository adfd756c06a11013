import assert from "node:assert/strict";
import { test } from "node:test";
import { TokenBucket } from "../../src/aws/token-bucket.ts";
import { instantClock, limits, steppedClock, succeed, throttle, world } from "./fixtures.ts";

const WRITES = { burst: 50, perSecond: 5 };

/** ECS's bucket for writes, of which someone else takes `othersPerSecond`. */
function throttling(now: () => number, othersPerSecond: number, initialTokens: number) {
  const state = { tokens: initialTokens, at: 0, throttled: 0 };
  const reply: typeof succeed = (response, request) => {
    state.tokens = Math.min(
      WRITES.burst,
      state.tokens + ((now() - state.at) / 1000) * (WRITES.perSecond - othersPerSecond),
    );
    state.at = now();
    const allowed = state.tokens >= 1;
    if (allowed) state.tokens--;
    else state.throttled++;
    (allowed ? succeed : throttle)(response, request);
  };
  return { state, reply };
}

test("100 creates take the 10 s that ECS allows, and none is throttled", async (t) => {
  const { script, open } = await world(t);
  const aws = open();
  const { state, reply } = throttling(aws.clock.now, 0, WRITES.burst);
  script.otherwise = reply;
  for (let n = 0; n < 100; n++) await aws.ecs.createService({ serviceName: `web${n}` }, limits);
  assert.equal(state.throttled, 0);
  assert.ok(aws.clock.now() < 10_500, `took ${aws.clock.now()} ms`);
});

test("when others have drained the bucket and take half its refill, few calls are throttled", async (t) => {
  const { script, open } = await world(t);
  const aws = open();
  const { state, reply } = throttling(aws.clock.now, 2.5, 0);
  script.otherwise = reply;
  for (let n = 0; n < 100; n++) await aws.ecs.createService({ serviceName: `web${n}` }, limits);
  assert.ok(state.throttled <= 20, `${state.throttled} were throttled`);
  assert.ok(aws.clock.now() < 50_000, `took ${aws.clock.now()} ms where 40 s is the least`);
});

test("the full rate returns once throttling ends", async () => {
  const clock = instantClock();
  const bucket = new TokenBucket(WRITES, clock);
  const timeOf = async (calls: number) => {
    const start = clock.now();
    for (let n = 0; n < calls; n++) await bucket.take(limits.signal);
    return clock.now() - start;
  };
  bucket.slowDown();
  assert.ok((await timeOf(5)) > 1400);
  await timeOf(20);
  assert.ok((await timeOf(5)) <= 1005);
});

test("callers are served in order, and one that is stopped leaves at once without a token", async () => {
  const clock = steppedClock();
  const bucket = new TokenBucket(WRITES, clock);
  for (let n = 0; n < 48; n++) await bucket.take(limits.signal);

  const stop = new AbortController();
  const events: string[] = [];
  for (const [name, signal] of Object.entries({ a: limits.signal, b: stop.signal, c: limits.signal })) {
    bucket.take(signal).then(
      () => events.push(`${name} at ${clock.now()}`),
      () => events.push(`${name} stopped at ${clock.now()}`),
    );
  }
  stop.abort();
  await clock.advance(1000);
  assert.deepEqual(events, ["b stopped at 0", "a at 100", "c at 300"]);
});

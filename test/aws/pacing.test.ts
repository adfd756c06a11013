import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { TokenBucket } from "../../src/aws/token-bucket.ts";
import { instantClock, limits, steppedClock, succeed, throttle, world } from "./fixtures.ts";

const WRITES = { burst: 50, perSecond: 5 };
const atOnce = async () => {};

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
  assert.ok(aws.clock.now() < 10_050, `took ${aws.clock.now()} ms`);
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
    for (let n = 0; n < calls; n++) await bucket.pace(limits.signal, atOnce);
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
  for (let n = 0; n < WRITES.burst; n++) await bucket.pace(limits.signal, atOnce);

  const stop = new AbortController();
  const events: string[] = [];
  for (const [name, signal] of Object.entries({ a: limits.signal, b: stop.signal, c: limits.signal })) {
    bucket.pace(signal, atOnce).then(
      () => events.push(`${name} at ${clock.now()}`),
      () => events.push(`${name} stopped at ${clock.now()}`),
    );
  }
  stop.abort();
  await clock.advance(1000);
  assert.deepEqual(events, ["b stopped at 0", "a at 200", "c at 400"]);
});

test("while calls in flight hold the whole burst, the next waits for a reply, and can be stopped", async () => {
  const clock = steppedClock();
  const bucket = new TokenBucket({ burst: 1, perSecond: 5 }, clock);
  const stop = new AbortController();
  const events: string[] = [];
  bucket.pace(limits.signal, () => clock.sleep(3000, limits.signal));
  bucket.pace(stop.signal, atOnce).catch(() => events.push(`stopped at ${clock.now()}`));
  bucket.pace(limits.signal, async () => events.push(`sent at ${clock.now()}`));
  await clock.advance(1000);
  stop.abort();
  await clock.advance(5000);
  assert.deepEqual(events, ["stopped at 1000", "sent at 3200"]);
});

test("no delay on the way to AWS or back makes a call find AWS's bucket empty", async () => {
  const quota = { burst: 4, perSecond: 10 };
  const delay = fc.oneof(fc.constant(0), fc.integer({ min: 0, max: 900 }));
  const calls = fc.array(fc.tuple(delay, delay, delay), { minLength: 5, maxLength: 14 });
  const property = fc.asyncProperty(calls, async (delays) => {
    const clock = steppedClock();
    const bucket = new TokenBucket(quota, clock);
    const sleep = (ms: number) => clock.sleep(ms, limits.signal);
    const arrivals: number[] = [];
    for (const [start, there, back] of delays) {
      const call = () => sleep(there).then(() => arrivals.push(clock.now()) && sleep(back));
      sleep(start).then(() => bucket.pace(limits.signal, call));
    }
    await clock.advance(30_000);

    assert.equal(arrivals.length, delays.length);
    for (const [last, end] of arrivals.entries()) {
      for (const [first, start] of arrivals.slice(0, last).entries()) {
        const refilled = ((end - start) * quota.perSecond) / 1000;
        assert.ok(last - first + 1 <= quota.burst + refilled + 1e-9, `they arrived at ${arrivals}`);
      }
    }
  });
  await fc.assert(property);
});

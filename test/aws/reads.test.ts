import assert from "node:assert/strict";
import { test } from "node:test";
import type { Aws } from "../../src/aws/api.ts";
import {
  arnOf,
  failureOf,
  json,
  KEYS,
  limits,
  namesIn,
  type Reply,
  refuse,
  serverError,
  serviceNamed,
  steppedClock,
  succeed,
  throttle,
  world,
} from "./fixtures.ts";

const named = (count: number) => Array.from({ length: count }, (_, n) => `web${n}`);
const readAll = (aws: Aws, names: string[]) =>
  Promise.all(names.map((name) => aws.describeService("main", name, limits)));

test("500 services read by ten workers cost 50 calls, with tags and no wait", async (t) => {
  const { script, open } = await world(t);
  const aws = open({ credentials: KEYS }, steppedClock());
  const names = named(500);
  const worker = async () => {
    for (let name = names.pop(); name; name = names.pop()) {
      assert.equal((await aws.describeService("main", name, limits)).service?.serviceName, name);
    }
  };
  await Promise.all(Array.from({ length: 10 }, worker));
  assert.equal(script.requests.length, 50);
  assert.deepEqual(script.requests[0]?.input.include, ["TAGS"]);
});

test("a lone read waits 25 ms, and a trickle at most 100", async (t) => {
  const { script, open } = await world(t);
  const clock = steppedClock();
  const aws = open({ credentials: KEYS }, clock);
  const lone = aws.describeService("main", "lone", limits);
  await clock.advance(25);
  await lone;

  const reads = [];
  for (const name of named(5)) {
    reads.push(aws.describeService("main", name, limits));
    await clock.advance(20);
  }
  await Promise.all(reads);
  assert.deepEqual(script.requests.map(namesIn), [["lone"], named(5)]);
});

test("a batch waits for as many reads as came together before, though they come slowly", async (t) => {
  const { script, open } = await world(t);
  const clock = steppedClock();
  const aws = open({ credentials: KEYS }, clock);
  await readAll(aws, named(10));

  const reads = [];
  for (const name of named(10)) {
    reads.push(aws.describeService("main", name, limits));
    await clock.advance(100);
  }
  await Promise.all(reads);
  assert.deepEqual(script.requests.map(namesIn), [named(10), named(10)]);
});

test("reads that do not come are waited for 200 ms, once", async (t) => {
  const { script, open } = await world(t);
  const clock = steppedClock();
  const aws = open({ credentials: KEYS }, clock);
  await readAll(aws, named(10));

  for (const wait of [200, 25]) await Promise.all([readAll(aws, ["web"]), clock.advance(wait)]);
  assert.deepEqual(script.requests.map(namesIn), [named(10), ["web"], ["web"]]);
});

test("reads that wait for another cluster are not waited for", async (t) => {
  const { script, open } = await world(t);
  const clock = steppedClock();
  const aws = open({ credentials: KEYS }, clock);
  await readAll(aws, named(10));

  const elsewhere = named(6).map((name) => aws.describeService("other", name, limits));
  const here = readAll(aws, named(4));
  await clock.advance(25);
  await Promise.all([here, ...elsewhere]);
  assert.equal(script.requests.length, 3);
});

test("a batch keeps filling while it waits for a token", async (t) => {
  const { script, open } = await world(t);
  const clock = steppedClock();
  const aws = open({ credentials: KEYS }, clock);
  await readAll(aws, named(1000));
  script.requests.length = 0;

  const first = aws.describeService("other", "first", limits);
  await clock.advance(40);
  const second = aws.describeService("other", "second", limits);
  await clock.advance(10);
  await Promise.all([first, second]);
  assert.deepEqual(script.requests.map(namesIn), [["first", "second"]]);
});

test("clusters are read apart, and a name asked twice takes one place", async (t) => {
  const { script, open } = await world(t);
  const aws = open();
  await Promise.all([readAll(aws, ["web", "api", "web"]), aws.describeService("other", "web", limits)]);
  const calls = Object.fromEntries(
    script.requests.map((request) => [request.input.cluster, namesIn(request)]),
  );
  assert.deepEqual(calls, { main: ["web", "api"], other: ["web"] });
});

test("a read is never answered by a call that was sent before it", async (t) => {
  const { script, open } = await world(t);
  const aws = open();
  let later: ReturnType<Aws["describeService"]> | undefined;
  script.next.push((response, request) => {
    later = aws.describeService("main", "web", limits);
    json({ services: [serviceNamed("web", "DRAINING")] })(response, request);
  });
  assert.equal((await aws.describeService("main", "web", limits)).service?.status, "DRAINING");
  assert.equal((await later)?.service?.status, "ACTIVE");
});

test("replies are matched by name under either form of ARN, and the live service wins", async (t) => {
  const { script, open } = await world(t);
  const short = (name: string) => arnOf(name).replace("main/", "");
  script.next.push(
    json({
      services: [
        serviceNamed("web", "INACTIVE"),
        { serviceArn: short("old"), status: "DRAINING" },
        serviceNamed("web"),
        serviceNamed("web", "DRAINING"),
      ],
      failures: [{ arn: short("gone"), reason: "MISSING" }],
    }),
  );
  const [web, old, gone] = await readAll(open(), ["web", "old", "gone"]);
  assert.deepEqual(
    [web?.service?.status, old?.service?.status, gone],
    ["ACTIVE", "DRAINING", { missingArn: short("gone") }],
  );
});

test("a missing cluster means no service, in one call", async (t) => {
  const { script, open } = await world(t);
  script.otherwise = refuse("ClusterNotFoundException");
  assert.deepEqual(await readAll(open(), ["web", "api"]), [{}, {}]);
  assert.equal(script.requests.length, 1);
});

const NOT_PROOF_OF_ABSENCE: Readonly<Record<string, Reply>> = {
  "empty lists": json({ services: [], failures: [] }),
  "another service's absence": json({ failures: [{ arn: arnOf("api"), reason: "MISSING" }] }),
  "another reason": json({ failures: [{ arn: arnOf("web"), reason: "INTERNAL_ERROR" }] }),
  "a service without a status": json({ services: [{ serviceName: "web", serviceArn: arnOf("web") }] }),
  "a service without an ARN": json({ services: [{ serviceName: "web", status: "INACTIVE" }] }),
  "lists of the wrong type": json({ services: "none", failures: 7 }),
  "a server error that names the cluster": refuse("ClusterNotFoundException", "No.", 500),
};

for (const [what, reply] of Object.entries(NOT_PROOF_OF_ABSENCE)) {
  test(`a reply with ${what} is retried and then an error, never "gone"`, async (t) => {
    const { script, open } = await world(t);
    script.otherwise = reply;
    const { failure } = await failureOf(
      open({ credentials: KEYS, maxRetries: 2 }).describeService("main", "web", limits),
    );
    assert.deepEqual([failure, script.requests.length], ["uncertain", 3]);
  });
}

for (const [code, outcome] of [
  ["AccessDeniedException", "denied"],
  ["InvalidParameterException", "refused"],
  ["ServiceNotFoundException", "gone"],
]) {
  test(`${code} for one name leaves its neighbours readable`, async (t) => {
    const { script, open } = await world(t);
    const aws = open();
    script.otherwise = (response, request) =>
      (namesIn(request).includes("bad") ? refuse(String(code)) : succeed)(response, request);
    const outcomes = ["web", "bad", "api"].map((name) =>
      aws.describeService("main", name, limits).then(
        ({ service }) => service?.status ?? "gone",
        ({ failure }) => failure,
      ),
    );
    assert.deepEqual(await Promise.all(outcomes), ["ACTIVE", outcome, "ACTIVE"]);
  });
}

test("reads that failed together are retried together", async (t) => {
  const { script, open } = await world(t);
  script.next.push(throttle, serverError);
  await readAll(open(), named(10));
  assert.deepEqual(script.requests.map(namesIn), [named(10), named(10), named(10)]);
});

test("one caller's stop does not fail the others", async (t) => {
  const { script, open } = await world(t);
  const aws = open();
  const stop = new AbortController();
  const stopped = failureOf(aws.describeService("main", "web", { signal: stop.signal }));
  const other = aws.describeService("main", "api", limits);
  script.next.push(async (response, request) => {
    stop.abort();
    await stopped;
    succeed(response, request);
  });
  assert.equal((await stopped).code, "Stopped");
  assert.equal((await other).service?.serviceName, "api");
  assert.equal(script.requests.length, 1);
});

test("a batch that everyone has left is not sent, and takes no new reads", async (t) => {
  const { script, open } = await world(t);
  const clock = steppedClock();
  const aws = open({ credentials: KEYS }, clock);
  const stop = new AbortController();
  const stopped = failureOf(aws.describeService("main", "web", { signal: stop.signal }));
  stop.abort();
  assert.equal((await stopped).failure, "unsent");

  const next = aws.describeService("main", "api", limits);
  await clock.advance(25);
  await next;
  assert.deepEqual(script.requests.map(namesIn), [["api"]]);
});

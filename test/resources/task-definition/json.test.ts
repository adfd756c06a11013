import assert from "node:assert/strict";
import { test } from "node:test";
import { JSON_LIMITS, parseContainers } from "../../../src/resources/task-definition/containers/parse.ts";
import { api, definitionStory as story } from "../../support/definitions.ts";

const withJson = (text: string) => ({ ...api(), container_definitions: text });
const one = (members: string) => `[{"name":"app","image":"api:1",${members}}]`;

const REFUSED: Record<string, [string, RegExp]> = {
  "a missing comma": ['[{\r\n"name": "hunter2"\r\n  "image": "x"}]', /line 3, column 3, a comma is expected/],
  "a trailing comma": [
    one('"user":"hunter2",'),
    /column 49, a key in double quotes is expected; no comma may follow/,
  ],
  "a word without quotes": [one('"user":hunter2'), /line 1, column 39, .*text needs double quotes/],
  "a line break in a string": [one('"user":"hunter2\n"'), /a string is not closed on its line/],
  "a lone backslash": [one('"user":"hunter2\\d"'), /a backslash that must be doubled/],
  "a comment": [`// hunter2\n${one('"cpu":1')}`, /line 1, column 1, there is a comment/],
  "text after the end": [`${one('"cpu":1')} "hunter2"`, /text follows the end/],
  "an early end": ['[{"name":"hunter2"', /a closing } is expected/],
  "white space alone": [" \n", /It is empty/],
  "one container without a list": ['{"name":"hunter2"}', /not an object. Put \[ and \] around it/],
  "a whole task definition": ['{"containerDefinitions":[]}', /pass only its containerDefinitions/],
  "JSON that was encoded twice": ['"[hunter2]"', /not a string. If it is JSON already, remove jsonencode/],
  null: ["null", /must be a list of containers, not null/],
  "an element that is no object": [
    '["hunter2", null, [{}]]',
    /Element 0 is no container.*\n.*Element 1.*\n.*Element 2/,
  ],
  "a container with no known key": ['[{"hunter":1}]', /Element 0 is no container/],
  "a number for a string": [
    one('"environment":[{"name":"A","value":2222}]'),
    /In container "app", environment\[0\].value must be a string, not a number. Put it in quotes/,
  ],
  "a string for a number": [
    one('"cpu":"2222"'),
    /cpu must be a whole number of 32 bits, not a string. Remove its quotes/,
  ],
  "a fraction": [one('"cpu":2222.5'), /cpu must be a whole number of 32 bits\.$/],
  "a huge number": [one('"memory":2222e300'), /memory must be a whole number/],
  "a string for a flag": [one('"essential":"hunter2"'), /essential must be true or false, not a string/],
  "a map for a list": [one('"environment":{"A":"hunter2"}'), /environment must be a list, not an object/],
  "a string for a list": [one('"command":"hunter2"'), /command must be a list, not a string/],
  "a number in a map": [one('"dockerLabels":{"port":2222}'), /dockerLabels\["port"\] must be a string/],
  "deep lists": [
    "[".repeat(200_000) + "]".repeat(200_000),
    /deeper than the limit of 32 levels at line 1, column 33/,
  ],
  "deep lists that never end": ["[".repeat(900_000), /deeper than the limit of 32 levels/],
  "a huge text": [" ".repeat(JSON_LIMITS.characters + 1), /has 1000001 characters, and the limit is 1000000/],
};

for (const [name, [text, message]] of Object.entries(REFUSED)) {
  test(`refused with its place and cause, and no value: ${name}`, () => {
    const errors = parseContainers(text).errors.join("\n");
    assert.match(errors, message);
    assert.doesNotMatch(errors, /hunter2|2222/);
  });
}

test("keys are read in any letter case, except those that are data, and the later of two counts", () => {
  const { containers, errors, ignoredKeys } = parseContainers(
    '[{"NAME":"a","name":"app","Image":"x","logconfiguration":{"LogDriver":"awslogs","OPTIONS":{"Name":"n"}},"user":"a","User":null}]',
  );
  const logConfiguration = { logDriver: "awslogs", options: { Name: "n" } };
  assert.deepEqual(
    [containers, errors, ignoredKeys],
    [[{ name: "app", image: "x", logConfiguration }], [], []],
  );
});

const REPEATED: Record<string, [string, object]> = {
  "maps merge": [
    '"dockerLabels":{"a":"1","c":"1"},"DockerLabels":{"b":"2","c":"2"}',
    { dockerLabels: { a: "1", b: "2", c: "2" } },
  ],
  "objects merge at any depth": [
    '"logConfiguration":{"logDriver":"syslog","options":{"a":"1"}},"logConfiguration":{"options":{"b":"2"}}',
    { logConfiguration: { logDriver: "syslog", options: { a: "1", b: "2" } } },
  ],
  "a list has the later one's length": ['"command":["a","b"],"command":["c"]', { command: ["c"] }],
  "the elements of a list merge by position": [
    '"portMappings":[{"containerPort":53,"protocol":"udp"},{"containerPort":1}],"portMappings":[{"containerPort":80}]',
    { portMappings: [{ containerPort: 80, protocol: "udp" }] },
  ],
  "a null clears what came before": [
    '"dockerLabels":{"a":"1"},"dockerLabels":null,"dockerLabels":{"b":"2"},"memory":1,"memory":null',
    { dockerLabels: { b: "2" } },
  ],
  "a null leaves cpu and a choice as they were": [
    '"cpu":1,"cpu":null,"versionConsistency":"disabled","versionConsistency":null',
    { cpu: 1, versionConsistency: "disabled" },
  ],
};

for (const [name, [members, expected]] of Object.entries(REPEATED)) {
  test(`of repeated keys, ${name}`, () => {
    assert.deepEqual(parseContainers(one(members)).containers, [
      { name: "app", image: "api:1", ...expected },
    ]);
  });
}

test("a key is named without a value that was written into it", () => {
  const { errors, ignoredKeys } = parseContainers(one('"A=hunter2":"","dockerLabels":{"b=hunter2":1}'));
  assert.match([...errors, ...ignoredKeys].join(), /dockerLabels\["b=…"\] must be.*no key "A=…"/);
});

story(
  "bad JSON stops the plan before any call, and a flood of faults is cut short",
  async ({ definition, family }) => {
    assert.match(await definition.fails(withJson("[")), /^Invalid container_definitions. It is not JSON/);
    assert.match(await definition.fails(withJson("")), /must not be empty/);
    assert.match(
      await definition.fails(api({ versionConsistency: "on" })),
      /versionConsistency must be "enabled" or "disabled"/,
    );
    assert.match(await definition.fails(api({ command: Array(10_000).fill(1) })), /and 9970 more\.$/);
    assert.deepEqual(family.calls(), []);
  },
);

story("an unknown key is not sent, and its warning names the likely one", async ({ definition, family }) => {
  const { warnings } = await definition.apply(
    api({
      port_mappings: [],
      healthCheck: { command: ["CMD"], start_period: 1 },
      networkMode: "x",
      gone: null,
    }),
  );
  assert.deepEqual(warnings[0].split("\n"), [
    'container_definitions has keys that are not sent. In container "app", ECS has no key "port_mappings". Did you mean "portMappings"?',
    'In container "app", ECS has no key "healthCheck.start_period". Did you mean "startPeriod"?',
    'In container "app", ECS has no key "networkMode".',
  ]);
  assert.deepEqual(Object.keys(family.request().containerDefinitions[0]).sort(), [
    "healthCheck",
    "image",
    "name",
    "portMappings",
  ]);
});

story("a byte order mark and Windows line ends are no change", async ({ definition }) => {
  await definition.apply(api());
  const pretty = JSON.stringify(JSON.parse(api().container_definitions), null, "\t");
  assert.equal(
    (await definition.plan(withJson(`\uFEFF${pretty.replaceAll("\n", "\r\n")}\r\n`))).action,
    "none",
  );
});

story("the names of JavaScript's own members are text like any other", async ({ definition, family }) => {
  const labels = (value: string) => `{"__proto__":"${value}","constructor":"b","toString":"c"}`;
  const config = (value: string) =>
    withJson(
      one(
        `"__proto__":{"privileged":true},"constructor":1,"dockerLabels":${labels(value)},"environment":[{"name":"__proto__","value":"x"}]`,
      ),
    );
  assert.match(
    (await definition.apply(config("a"))).warnings[0],
    /no key "__proto__".*\n.*no key "constructor"/,
  );
  const [sent] = family.request().containerDefinitions;
  assert.deepEqual([JSON.stringify(sent.dockerLabels), sent.privileged], [labels("a"), undefined]);
  assert.match((await definition.apply(config("z"))).warnings[1], /app: the label __proto__ changes$/);
  assert.equal(JSON.stringify(family.request().containerDefinitions[0].dockerLabels), labels("z"));
});

story("text that core would respell is stored in escapes", async ({ definition }) => {
  await definition.apply(withJson(one('"command":["e\\u0301","\\u2028"]')));
  const stored = definition.state.container_definitions;
  assert.equal(stored, stored.normalize());
  assert.deepEqual(JSON.parse(stored)[0].command, ["e\u0301", "\u2028"]);
});

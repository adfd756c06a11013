import assert from "node:assert/strict";
import { test } from "node:test";
import { maskOf } from "../../../src/ecs/evidence/mask.ts";
import { variables } from "../../support/pipeline.ts";

const mask = (values: Record<string, string>) => maskOf({}, [{ environment: variables(values) }]);

test("the password of a URL is hidden, and what only looks like one is not", () => {
  for (const [line, shown = line] of [
    ["postgres://app:s3cret@db:5432/shop", "postgres://app:***@db:5432/shop"],
    ["redis://:p@ss/word@cache and more", "redis://:***@cache and more"],
    ["mysql://me@corp:12345@db", "mysql://me@corp:***@db"],
    [
      "jdbc:postgresql://db/shop?user=a&password=s3cret&ssl=1",
      "jdbc:postgresql://db/shop?user=a&password=***&ssl=1",
    ],
    ["https://registry:443/v2/app@sha256:0a"],
    ["ssh://git@example.com:22"],
  ])
    assert.equal(mask({})(line), shown);
});

test("a variable's value is hidden in each form that a log gives it", () => {
  const hide = mask({
    URL: "postgres://app:p%40ssword@db/shop",
    KEY: "-----BEGIN-----\nMIIEvQIBADAN\n",
    ODD: 'a"b c.*$&\ud800',
    LEFT: "abcdefgh",
    RIGHT: "efghijkl",
    LEVEL: "info",
    COUNT: "1",
    PREFIX: "amqp://guest",
  });
  for (const [line, shown] of [
    ["to postgres://app:p%40ssword@db/shop", "to ***"],
    ["password p@ssword refused", "password *** refused"],
    ["amqp://guest:s3cret@mq", "***:***@mq"],
    ["MIIEvQIBADAN", "***"],
    [JSON.stringify({ odd: 'a"b c.*$&\ud800' }), '{"odd":"***"}'],
    ["xabcdefghijklx", "x***x"],
    ["info: 1 piece of information", "***: 1 piece of information"],
  ])
    assert.equal(hide(line), shown);
});

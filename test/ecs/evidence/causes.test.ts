import assert from "node:assert/strict";
import { test } from "node:test";
import { adviceFor, adviceForLog } from "../../../src/ecs/evidence/causes.ts";

const NO_SECRETS = "ResourceInitializationError: unable to pull secrets or registry auth:";
const NO_PLACE = "(service web) was unable to place a task";

const CASES: [reason: string, advice: RegExp][] = [
  ["CannotPullContainerError: failed to resolve ref web:typo: not found", /image cannot be pulled/],
  [`${NO_SECRETS} unable to retrieve ecr registry auth: AccessDeniedException`, /image cannot be pulled/],
  ["CannotPullContainerError: 429 Too Many Requests: toomanyrequests", /rate of pulls/],
  ["CannotPullContainerError: write /var/lib: no space left on device", /does not fit on the disk/],
  ["CannotPullContainerError: dial tcp 52.1.2.3:443: i/o timeout", /no route/],
  [`${NO_SECRETS} unable to retrieve secret from asm: context deadline exceeded`, /no route/],
  ["ResourceInitializationError: failed to validate logger args: There is a connection issue", /no route/],
  ["CannotPullContainerError: no matching manifest for linux/arm64 in the manifest list", /architecture/],
  [`${NO_SECRETS} retrieved secret from Secrets Manager did not contain json key K`, /secret cannot be read/],
  [
    "Fetching secret data from SSM Parameter Store in us-east-1: invalid parameters: /a",
    /secret cannot be read/,
  ],
  [
    "ResourceInitializationError: failed to validate logger args: The specified log group does not exist.",
    /is missing/,
  ],
  ["CannotStartContainerError: failed to initialize logging driver: AccessDenied", /logs:CreateLogStream/],
  [
    "ResourceInitializationError: failed to validate logger args: User: x is not authorized to perform: logs:CreateLogGroup on resource: y",
    /remove awslogs-create-group, or give the execution role logs:CreateLogGroup/,
  ],
  ["OutOfMemoryError: Container killed due to memory usage", /out of memory/],
  ["ECS was unable to assume the role 'arn:aws:iam::123456789012:role/web'", /trusts ecs-tasks/],
  ["RESOURCE:MEMORY", /cluster has no capacity/],
  ["No Container Instances were found in your cluster.", /cluster has no capacity/],
  [`${NO_PLACE}. Reason: Capacity is unavailable at this time.`, /Fargate has no capacity/],
  [`${NO_PLACE}. Reason: You've reached the limit on the number of vCPUs you can run concurrently.`, /quota/],
  [
    `${NO_PLACE} because no container instance met all of its requirements. It is missing an attribute`,
    /constraints/,
  ],
  ["ATTRIBUTE", /constraints/],
  ["was unhealthy: Health checks failed with these codes: [404].", /path and matcher/],
  ["was unhealthy: Request timed out.", /security groups/],
  ["was unhealthy: Health checks failed.", /listens on that port/],
  ["Target is in an Availability Zone that is not enabled for the load balancer", /each zone/],
];

for (const [reason, advice] of CASES) test(reason, () => assert.match(adviceFor(reason) ?? "", advice));

test("nothing is advised on a guess", () => {
  for (const reason of [
    'Essential container in task exited; container "app" exited with code 137.',
    "Task failed ELB health checks in (target-group x)",
    "ResourceInitializationError: failed to invoke EFS utils commands: dial tcp 10.0.0.1:2049: i/o timeout",
    "not authorized to perform: ecs:RunTask on resource:arn",
    "MISSING",
  ])
    assert.equal(adviceFor(reason), undefined, reason);
});

test("of a log, only the runtime's last word on the format counts", () => {
  assert.match(adviceForLog(["exec /app: exec format error"]), /architecture/);
  assert.match(
    adviceForLog(['standard_init_linux.go:228: exec user process caused "exec format error"']),
    /architecture/,
  );
  assert.equal(adviceForLog(["exec /tool: exec format error", "carrying on without it"]), undefined);
  assert.equal(adviceForLog(["dial tcp 10.0.0.1:5432: i/o timeout"]), undefined);
});

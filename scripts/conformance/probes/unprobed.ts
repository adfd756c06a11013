const NEEDS_NAMESPACE = "It needs a Cloud Map namespace, which a run does not make";
const IS_PACE = "It is a pace, and AWS promises none";
const IS_HARSH = "It is harsher than AWS on purpose, so that the provider cannot rely on the opposite";
const IS_LENIENT = "It is lenient on purpose: the limit is uncertain, so the provider only warns";

/** The simulator's choices that no probe tests, each with the reason. */
export const UNPROBED: readonly (readonly [assumption: string, reason: string])[] = [
  [
    "Subnets and security groups never read back in the order sent, and a container's environment is shuffled",
    IS_HARSH,
  ],
  [
    "The lists of a task definition that `list-order` does not cover read back as sent",
    "The provider ignores their order, or AWS documents that it matters",
  ],
  [
    "A Service Connect namespace reads back as sent, or as an ARN under the option `namespaceArns`",
    NEEDS_NAMESPACE,
  ],
  ["Service Connect names may have capitals, and a discovery name may have periods", NEEDS_NAMESPACE],
  [
    "A `PAUSE` hook refuses a function's ARN and a role's",
    "It needs a Lambda function, which a run does not make",
  ],
  [
    "Early success needs at least one running task",
    "A probe could not tell that from a deployment that is slow",
  ],
  [
    "A request that names an S3 Files volume in `volumeConfigurations` is refused",
    "It needs a file system, which a run does not make",
  ],
  ["A service deployment appears half a step after its deployment", IS_PACE],
  [
    "Superseded deployments count towards the limit of five until the newest has all its tasks",
    "It depends on how soon ECS drains them",
  ],
  [
    "Alarms on a rolling deployment are watched for the bake time, or five minutes without one",
    "It needs a CloudWatch alarm, which a run does not make",
  ],
  [
    "Under native blue/green the two target groups read back as sent",
    "It needs a listener rule and a role for ECS, which a run does not make",
  ],
  ["After five failed launches the delay doubles each time, up to 1,024 steps", IS_PACE],
  ["A task definition with a Fargate CPU above 32 vCPU, or of more than 64 KiB, is accepted", IS_LENIENT],
  [
    "Of several faults in a task definition the first is reported, in the order containers, sizes, Fargate, network, storage and the rest",
    "`first-fault` tests the one pair that a source shows; the provider relies on no order",
  ],
  ["A deleted revision is purged after 60 minutes, once no service uses it", IS_PACE],
  [
    "RunTask with a token that it knows repeats even a reply that held only `failures`",
    "Fargate cannot be made to lack capacity",
  ],
  [
    "Of two calls of RunTask with one token at the same instant, one wins",
    "A probe could not make them arrive at the same instant",
  ],
  [
    "A task whose fixed host port is taken on every instance gets the failure `RESOURCE:PORTS`",
    "It needs a container instance, which a run does not make",
  ],
  [
    "A deployment shows its old count for half a step after a change, and log lines are as late. The captures show both delays",
    IS_PACE,
  ],
  ["An update under `CODE_DEPLOY` or `EXTERNAL` refuses `monitoring`", "The provider never sends it"],
  ["Only ECS has rate limits", "Finding a limit would slow the account's other callers"],
  [
    "Where AWS's wording of an error is not public, the simulator has its own",
    "A probe of such an error checks its type alone, and the report keeps AWS's words",
  ],
];

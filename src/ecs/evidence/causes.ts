const WRONG_ARCHITECTURE =
  "The image seems to be built for another CPU architecture. Compare its platform with the task definition's runtime_platform, or with the instances under EC2.";

/** The first match wins. ECS wraps one error in another, so the inner causes come first. */
const CAUSES: readonly (readonly [reason: RegExp, advice: string])[] = [
  [
    /(CannotPull|unable to pull secrets|validate logger args).*(i\/o timeout|deadline exceeded|Client\.Timeout|dial tcp|connection issue)/is,
    "The task seems to have no route to the registry or to AWS. Its subnets need a NAT gateway, VPC endpoints or assign_public_ip, and its security groups must allow outbound HTTPS.",
  ],
  [/descriptor matching platform|no matching manifest for|exec format error/i, WRONG_ARCHITECTURE],
  [
    /not authorized to perform:? logs:CreateLogGroup/i,
    "The task may not create its log group. Create the group yourself and remove awslogs-create-group, or give the execution role logs:CreateLogGroup.",
  ],
  [
    /log group does not exist/i,
    "The log group is missing. Create it in the container's awslogs-region, or correct awslogs-group.",
  ],
  [
    /failed to validate logger args|failed to initialize logging driver/i,
    "The log driver cannot start. Check its options, and that the execution role has logs:CreateLogStream and logs:PutLogEvents.",
  ],
  [
    /CannotPull.*(toomanyrequests|Too Many Requests)/is,
    "The registry limits the rate of pulls. Give the container repositoryCredentials, or copy the image to ECR.",
  ],
  [
    /CannotPull.*no space left/is,
    "The image does not fit on the disk. Raise ephemeral_storage on Fargate, or free the instance's disk.",
  ],
  [
    /CannotPull|retrieve ecr registry auth/i,
    "The image cannot be pulled. Check that its repository and tag exist, and that the execution role may pull it.",
  ],
  [
    /unable to (pull|retrieve) secret|fetching secret data|invalid ssm parameters/i,
    "A secret cannot be read. Check that its valueFrom exists, and that the execution role may read and decrypt it.",
  ],
  [
    /unable to assume the role/i,
    "ECS cannot assume a role of the task. Check that it exists and trusts ecs-tasks.amazonaws.com.",
  ],
  [
    /OutOfMemory|killed due to memory/i,
    "The container ran out of memory. Raise its memory or the task's, or find what uses it.",
  ],
  [
    /^ATTRIBUTE\b|missing an attribute|MemberOf placement constraint/i,
    "No instance has what the task requires. Check its placement constraints, and that the instances are in its subnets' zones.",
  ],
  [
    /reached the limit on the number of/i,
    "The account has reached a quota. Stop other tasks, or raise the limit in Service Quotas.",
  ],
  [
    /Capacity is unavailable/i,
    "Fargate has no capacity for the task right now. Try again later, or add subnets in other zones.",
  ],
  [
    /\bRESOURCE:(CPU|MEMORY|PORTS|ENI|GPU)|no container instances? (met|were found)|EMPTY CAPACITY PROVIDER/i,
    "The cluster has no capacity for the task. Check that it has instances, with enough free CPU, memory, ports and network interfaces.",
  ],
  [
    /Health checks failed with these codes/i,
    "The container answers the health check with the wrong status. Check the target group's path and matcher.",
  ],
  [
    /unhealthy.*(Request timed out|Target\.Timeout)/is,
    "The health check gets no answer. Check that the task's security groups admit the load balancer on that port.",
  ],
  [
    /unhealthy.*(Health checks failed[.)]|Target\.FailedHealthChecks)/s,
    "The health check cannot connect. Check that the container listens on that port, on all addresses, before health_check_grace_period_seconds ends.",
  ],
  [
    /Availability Zone that is not enabled/i,
    "The load balancer does not serve the task's zone. Give it a subnet in each zone of the service's subnets.",
  ],
];

/** What to look at, if a stop reason, a failure of RunTask, a service event or a target's health names a well-known cause. */
export function adviceFor(reason: string): string | undefined {
  return CAUSES.find(([pattern]) => pattern.test(reason))?.[1];
}

/** Only the runtime's own message counts: what an application logs about timeouts or memory may mean anything. */
export function adviceForLog(lines: readonly string[]): string | undefined {
  const wasNotExecuted = /\bexec\b.*\bexec format error/.test(lines.at(-1) ?? "");
  return wasNotExecuted ? WRONG_ARCHITECTURE : undefined;
}

/** The reasons of tasks that never start, worded after those in public reports. */

const noSecrets =
  "ResourceInitializationError: unable to pull secrets or registry auth: execution resource retrieval failed:";

export const imageNotFound = (image: string) =>
  `CannotPullContainerError: failed to resolve ref ${image}: not found`;

export const platformNotFound = (platform: string) =>
  `CannotPullContainerError: pull image manifest has been retried 7 time(s): image Manifest does not contain descriptor matching platform '${platform}'`;

export const noRoute =
  "ResourceInitializationError: unable to pull secrets or registry auth: The task cannot pull registry auth " +
  "from Amazon ECR: There is a connection issue between the task and Amazon ECR. Check your task network " +
  "configuration. RequestError: send request failed caused by: dial tcp: i/o timeout";

export const secretError = (arn: string, error: string) =>
  `${noSecrets} unable to retrieve secret from asm: service call has been retried 1 time(s): failed to fetch secret ${arn} from secrets manager: ${error}`;

export const malformedSecret = (reference: string) =>
  `${noSecrets} unable to retrieve secret from asm: trying to retrieve secret with value ${reference} resulted in error: an invalid ARN format for the AWS Secrets Manager secret was specified. Specify a valid ARN and try again.`;

export const secretDenied = (arn: string) =>
  secretError(
    arn,
    `AccessDeniedException: The execution role is not authorized to perform: secretsmanager:GetSecretValue on resource: ${arn}`,
  );

export const parameterNotFound = (name: string) =>
  `${noSecrets} unable to retrieve secrets from ssm: service call has been retried 1 time(s): invalid ssm parameters: ${name}`;

export const logGroupNotFound =
  "ResourceInitializationError: failed to validate logger args: create stream has been retried 1 times: " +
  "failed to create Cloudwatch log stream: ResourceNotFoundException: The specified log group does not exist. " +
  ": exit status 1";

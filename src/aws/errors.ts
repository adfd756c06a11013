export type AwsFailure =
  /** AWS understood the call and said no. Nothing changed. */
  | "refused"
  /** IAM said no. Nothing changed. */
  | "denied"
  /** Credentials are missing, expired or wrong. Nothing changed. */
  | "credentials"
  /** Still throttled when the retries ran out. Nothing changed. */
  | "throttled"
  /** A server error, a lost or garbled reply, or a stop in mid-flight: a write may have happened. */
  | "uncertain"
  /** Never sent: stopped, out of time, misconfigured, or AWS could not be reached. */
  | "unsent"
  /** A write under `read_only`; it was never sent. */
  | "read-only";

/** Every failed call ends as one of these. The message holds no secret and no control character. */
export class AwsError extends Error {
  constructor(
    readonly failure: AwsFailure,
    /** The IAM action, such as `ecs:UpdateService`. */
    readonly action: string,
    /** AWS's name for the error, such as `InvalidParameterException`. */
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

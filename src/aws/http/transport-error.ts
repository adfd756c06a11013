/** An exchange that ended without a whole reply. */
export class TransportError extends Error {
  constructor(
    readonly code: string,
    message: string,
    /** False only when not one byte of the request was written. */
    readonly sent: boolean,
    readonly transient: boolean,
  ) {
    super(message);
  }
}

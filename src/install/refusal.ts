/** A command will not go on. The message says why and what to do, and is shown without a stack trace. */
export class Refusal extends Error {
  readonly code = "ERR_REFUSED";
}

/** Something that the machine lacks. The message says what to do, so it is shown without a stack trace. */
export class SetupError extends Error {}

/** Why a wait ended early. */
export class Halt extends Error {
  constructor(readonly why: "interrupted" | "timeout") {
    super(why);
  }
}

/** An outcome that is ready to be shown to the user. */
export class Failure extends Error {
  constructor(
    readonly summary: string,
    readonly paragraphs: readonly string[],
  ) {
    super(summary);
  }

  get detail(): string {
    return this.paragraphs.filter((paragraph) => paragraph !== "").join("\n\n");
  }
}

/** AWS declared our deployment failed, or put another in its place. */
export class RolloutFailure extends Failure {}

/** Someone else deployed before ours had finished, which says nothing against the service. */
export class Superseded extends RolloutFailure {}

/** ECS cannot give the service the launch type that was asked for, so it was not created with it. */
export class LaunchTypeFailure extends Failure {}

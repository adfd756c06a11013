import { type Members, type Shape, structure } from "./shape.ts";
import type { World } from "./world.ts";

export interface Operation<Input, Output> {
  readonly shape: Shape<Input>;
  run(input: unknown, world: World): Output;
}

export function operation<Input, Output>(
  members: Members<Input>,
  handle: (input: Input, world: World) => Output,
): Operation<Input, Output> {
  const shape = structure(members);
  return { shape, run: (input, world) => handle(shape(input, ""), world) };
}

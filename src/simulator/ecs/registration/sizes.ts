import type { Definition } from "./normalize.ts";
import type { Problems } from "./problems.ts";

export function* sizeProblems({ containerDefinitions, cpu, memory: taskMemory }: Definition): Problems {
  for (const { name, memory, memoryReservation } of containerDefinitions) {
    const invalid = `Invalid setting for container '${name}'.`;
    if (memory !== undefined && memory <= 0) yield `${invalid} 'memory' must be greater than 0.`;
    if (!(taskMemory || memory || memoryReservation))
      yield `${invalid} At least one of 'memory' or 'memoryReservation' must be specified.`;
    if (memory && memoryReservation && memory < memoryReservation)
      yield `${invalid} 'memory' must be greater than or equal to 'memoryReservation'.`;
    if (memory && memory > Number(taskMemory))
      yield `The 'memory' setting for container '${name}' is greater than for the task.`;
  }
  if (cpu === undefined) return;
  if (containerDefinitions.reduce((sum, container) => sum + (container.cpu ?? 0), 0) > Number(cpu))
    yield "The sum of all container 'cpu' values cannot be greater than the value of the task 'cpu'.";
  if (Number(cpu) < 128 || Number(cpu) > 196_608) yield "Invalid 'cpu' setting for task.";
}

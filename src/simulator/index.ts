export type { AppSpec } from "./codedeploy/appspec.ts";
export { seedDemo } from "./demo.ts";
export type { ImageBehaviour } from "./environment.ts";
export type { Fault } from "./http/faults.ts";
export type { FaultKind, LoggedRequest } from "./http/log.ts";
export type { InputOf, OperationName, OutputOf } from "./operations.ts";
export {
  type ServiceTraits,
  type Simulator,
  type SimulatorOptions,
  startSimulator,
  type Where,
} from "./simulator.ts";

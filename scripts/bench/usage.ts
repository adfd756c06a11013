// What a CLI and the providers that it starts use of the machine, from Linux's /proc.
import { readdirSync, readFileSync } from "node:fs";
import type { Running } from "../lib/process.ts";

export interface Usage {
  readonly coreCpuSeconds: number;
  readonly providerCpuSeconds: number;
  /** Core starts a provider several times, one after another: this is each provider's highest peak, summed. */
  readonly megabytes: number;
}

interface Reading {
  readonly program: string;
  readonly peakBytes: number;
  readonly cpuSeconds: number;
}

/** The kernel keeps the peak and the total, so readings can miss only a process's last moments. */
const INTERVAL_MS = 25;
const TICKS_PER_SECOND = 100;

export async function usageOf({ pid, done }: Running): Promise<Usage> {
  let core: Reading | undefined;
  const providers = new Map<string, Reading>();
  const timer = setInterval(() => {
    core = readingOf(String(pid)) ?? core;
    for (const child of childrenOf(String(pid)).filter(isProvider)) {
      const reading = readingOf(child);
      if (reading) providers.set(child, reading);
    }
  }, INTERVAL_MS);
  await done.finally(() => clearInterval(timer));

  const peaks = new Map<string, number>();
  for (const { program, peakBytes } of providers.values()) {
    peaks.set(program, Math.max(peaks.get(program) ?? 0, peakBytes));
  }
  return {
    coreCpuSeconds: core?.cpuSeconds ?? 0,
    providerCpuSeconds: sum([...providers.values()].map(({ cpuSeconds }) => cpuSeconds)),
    megabytes: sum([...peaks.values()]) / 1e6,
  };
}

function childrenOf(pid: string): string[] {
  const threads = unlessGone(() => readdirSync(`/proc/${pid}/task`)) ?? [];
  return threads.flatMap((thread) => read(`/proc/${pid}/task/${thread}/children`).match(/\d+/g) ?? []);
}

/** Core runs other programs too, and between fork and exec a child shows core's own memory. */
function isProvider(pid: string): boolean {
  return read(`/proc/${pid}/cmdline`).includes(".terraform/providers/");
}

function readingOf(pid: string): Reading | undefined {
  const [, kibibytes] = /^VmHWM:\s+(\d+)/m.exec(read(`/proc/${pid}/status`)) ?? [];
  // The second field is the program's name, and the 14th and 15th are its user and system time.
  const [, program, user, system] = /\((.*)\)(?: \S+){11} (\d+) (\d+)/.exec(read(`/proc/${pid}/stat`)) ?? [];
  if (!kibibytes || !program) return undefined;
  const cpuSeconds = (Number(user) + Number(system)) / TICKS_PER_SECOND;
  return { program, peakBytes: Number(kibibytes) * 1024, cpuSeconds };
}

function read(file: string): string {
  return unlessGone(() => readFileSync(file, "utf8")) ?? "";
}

function unlessGone<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

// The peak memory of the providers that a CLI starts, from Linux's /proc.
import { readdirSync, readFileSync } from "node:fs";
import type { Running } from "../lib/process.ts";

interface Reading {
  readonly program: string;
  readonly peakBytes: number;
}

/** The kernel keeps the peak, so a reading can miss only what a process gains in its last moments. */
const INTERVAL_MS = 25;

/** Core starts a provider several times, one after another: this is each provider's highest peak, summed. */
export async function peakBytesOfProviders({ pid, done }: Running): Promise<number> {
  const latest = new Map<string, Reading>();
  const timer = setInterval(() => {
    for (const child of childrenOf(String(pid)).filter(isProvider)) {
      const reading = readingOf(child);
      if (reading) latest.set(child, reading);
    }
  }, INTERVAL_MS);
  await done.finally(() => clearInterval(timer));

  const peaks = new Map<string, number>();
  for (const { program, peakBytes } of latest.values()) {
    peaks.set(program, Math.max(peaks.get(program) ?? 0, peakBytes));
  }
  return [...peaks.values()].reduce((sum, peak) => sum + peak, 0);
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
  const [, program, kibibytes] =
    /^Name:\t(.+)$[\s\S]*^VmHWM:\s+(\d+)/m.exec(read(`/proc/${pid}/status`)) ?? [];
  return program ? { program, peakBytes: Number(kibibytes) * 1024 } : undefined;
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

// Finds a frozen Worker, and the call of a user's tool that froze it.
import type { ChildProcess } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Fault } from '../errors.ts';
import { hashOf } from '../hash.ts';
import { cpuSecondsOf } from './cpu.ts';
import { CALL_EVENT, type CallEvent, type StuckCall, type ToolCall } from './worker/protocol.ts';

/** A Worker that is silent for this long has lost the claims of its steps anyway. */
const DEFAULT_STUCK_SECONDS = 10;
/** With no tool under way, the cause is likelier to be heavy work that will end. */
const WITHOUT_TOOLS = 6;
const LOOK_MS = 500;

function readStuck(file: string, version: string): StuckCall[] {
  try {
    const stored = JSON.parse(readFileSync(file, 'utf8')) as { version: string; stuck: StuckCall[] };
    return stored.version === version ? stored.stuck : [];
  } catch {
    return [];
  }
}

export class Watchdog {
  /** Kept in the state folder, until the tools' code or the limit changes. */
  stuck: StuckCall[];
  readonly #file: string;
  readonly #version: string;
  readonly #seconds: number;
  readonly #calls = new Map<number, { call: ToolCall; waits: boolean }>();
  #signsOfLife = 0;

  constructor(state: string, toolsCode: string, seconds: string | undefined) {
    this.#seconds = Number(seconds || DEFAULT_STUCK_SECONDS);
    if (!(this.#seconds > 0)) throw new Fault(`EDAHA_STUCK_SECONDS takes a number above 0, not "${seconds}".`);
    this.#file = join(state, 'stuck-calls.json');
    this.#version = hashOf(`${this.#seconds} ${toolsCode}`);
    this.stuck = readStuck(this.#file, this.#version);
  }

  /** Takes a line that the Worker logged, and says whether it was meant for this. */
  hears(line: string): boolean {
    if (!line.startsWith(CALL_EVENT)) return false;
    const event = JSON.parse(line.slice(CALL_EVENT.length)) as CallEvent;
    const known = this.#calls.get(event.id);
    if (event.type === 'begins') this.#calls.set(event.id, { call: event.call, waits: false });
    else if (event.type === 'ends') this.#calls.delete(event.id);
    else if (known) known.waits = true;
    this.#signsOfLife++;
    return true;
  }

  /**
   * Resolves when workerd has died, or has computed for the limit without answering. The limit is in CPU time, as a
   * loaded or sleeping machine makes any server silent for any time on the clock.
   */
  async untilLost(workerd: ChildProcess, url: string, signal: AbortSignal): Promise<'froze' | 'crashed'> {
    let isAsking = false;
    let silence: { signsOfLife: number; since?: number } | undefined;
    const answered = () => ((isAsking = false), this.#signsOfLife++);
    for (;;) {
      await setTimeout(LOOK_MS, undefined, { signal, ref: false });
      if (workerd.exitCode !== null || workerd.signalCode !== null) return 'crashed';
      if (!isAsking)
        get(`${url}/health`, { signal }, (response) => (response.resume(), answered())).on('error', answered);
      isAsking = true;
      if (silence?.signsOfLife !== this.#signsOfLife) {
        silence = { signsOfLife: this.#signsOfLife };
        continue;
      }
      const used = await cpuSecondsOf(workerd.pid!).catch(() => undefined);
      if (used === undefined || silence.signsOfLife !== this.#signsOfLife) continue;
      silence.since ??= used;
      if (used - silence.since >= this.#seconds * (this.#calls.size ? 1 : WITHOUT_TOOLS)) return 'froze';
    }
  }

  /** Records the calls that a lost Worker had under way, and gives their tools. */
  blame(how: 'froze' | 'crashed'): string[] {
    const calls = [...this.#calls.values()];
    this.#calls.clear();
    const computing = calls.filter(({ waits }) => !waits);
    const suspects = (computing.length ? computing : calls).map(({ call }) => call);
    const wasSuspect = ({ key }: ToolCall) => this.stuck.some((call) => call.key === key);
    // Anything may kill a process, so one crash beside a call that was waiting proves nothing.
    const isProof = how === 'froze' || computing.length > 0 || suspects.every(wasSuspect);
    const certain = isProof && new Set(suspects.map(({ key }) => key)).size === 1;
    const all = [...this.stuck, ...suspects.map((call) => ({ ...call, certain }))];
    this.stuck = [...new Map(all.map((call) => [call.key, call])).values()];
    try {
      writeFileSync(this.#file, JSON.stringify({ version: this.#version, stuck: this.stuck }));
    } catch {
      // A full disk must not keep the Worker frozen.
    }
    return [...new Set(suspects.map(({ tool }) => tool))];
  }
}

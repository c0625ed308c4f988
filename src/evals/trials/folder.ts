// An eval's folder: its results, and what it needs to go on after any stop.
import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Fault } from '../../errors.ts';
import { tryLock } from '../../local/lock.ts';
import type { Case } from '../cases/schema.ts';
import { jsonLines, RESULTS } from '../lines.ts';
import type { Exchange } from './conversation.ts';
import { hashOfCase, type Row } from './row.ts';

/** What must stay the same for trials to belong together. */
export interface Setup {
  agents: string;
  fold: string[];
  rehearsal: boolean;
  url: string | null;
}

const DIFFERENCES: Record<keyof Setup, string> = {
  rehearsal: '--rehearse differed',
  url: '--url differed',
  fold: '--fold differed',
  agents: 'the agent files, tools or models differed',
};

/** Each is about one run, by its idempotency key. */
type Note =
  | { key: string; holds: number }
  | { key: string; run: string }
  | { key: string; exchange: Exchange }
  | { key: string; paid: number; error?: string | undefined };

export interface Account {
  /** The most that the run can cost, or what it did. */
  usd: number;
  /** A run that is `lost` gave nothing to grade. */
  state: 'open' | 'paid' | 'lost';
  run?: string;
  exchanges: Exchange[];
}

const linesOf = (values: object[]) => values.map((value) => `${JSON.stringify(value)}\n`).join('');

function replace(file: string, text: string): void {
  writeFileSync(`${file}.new`, text);
  renameSync(`${file}.new`, file);
}

/** Also mends a last line that a crash cut short, so that the next starts on a line of its own. */
function recover<Line extends object>(file: string): Line[] {
  if (!existsSync(file)) return [];
  const text = readFileSync(file, 'utf8');
  const lines = Array.from(
    jsonLines(file, text, () => {}),
    ([line]) => line as Line,
  );
  if (!text.endsWith('\n')) replace(file, linesOf(lines));
  return lines;
}

/** Gives the id that keeps this folder's runs apart from any other's. */
function claim(folder: string, setup: Setup): string {
  const file = join(folder, 'progress.jsonl');
  const [first, began] = recover<Setup & { id: string }>(file);
  const refuse = (why: string) => new Fault(`${folder} holds results ${why}. Give another --out.`, 'conflict');
  if (!first || !began) {
    if (statSync(join(folder, RESULTS), { throwIfNoEntry: false })?.size) throw refuse('that cannot be resumed');
    const id = crypto.randomUUID();
    replace(file, linesOf([{ id, ...setup }]));
    return id;
  }
  for (const [field, difference] of Object.entries(DIFFERENCES) as [keyof Setup, string][]) {
    if (String(first[field]) !== String(setup[field])) throw refuse(`from when ${difference}`);
  }
  return first.id;
}

export function openFolder(folder: string, setup: Setup, cases: Case[]) {
  mkdirSync(folder, { recursive: true });
  const path = (name: string) => join(folder, name);
  const close = tryLock(path('.lock'));
  if (!close) throw new Fault(`Another eval is writing to ${folder}. Wait for it, or give another --out.`, 'conflict');
  const id = claim(folder, setup);

  const accounts = new Map<string, Account>();
  function apply(note: Note): void {
    const account = accounts.get(note.key) ?? { usd: 0, state: 'open', exchanges: [] };
    accounts.set(note.key, account);
    if ('holds' in note) account.usd = note.holds;
    else if ('run' in note) account.run = note.run;
    else if ('exchange' in note) account.exchanges.push(note.exchange);
    else Object.assign(account, { usd: note.paid, state: note.error ? 'lost' : 'paid' });
  }
  recover<Note>(path('progress.jsonl')).slice(1).forEach(apply);

  // A row is set aside when its case changes, and comes back if the change is undone.
  const current = new Map(cases.map((script) => [hashOfCase(script), script.tags]));
  const stored = [RESULTS, 'superseded.jsonl'].flatMap((name) => recover<Row>(path(name)));
  const unique = [...new Map(stored.map((row) => [row.run, row])).values()];
  const superseded = unique.filter((row) => !current.has(row.case_hash));
  const rows = unique
    .filter((row) => current.has(row.case_hash))
    .map((row) => ({ ...row, tags: current.get(row.case_hash)! }));
  if (superseded.length) replace(path('superseded.jsonl'), linesOf(superseded));
  replace(path(RESULTS), linesOf(rows));

  return {
    id,
    rows,
    superseded: superseded.length,
    accounts,
    [Symbol.dispose]: close,
    note(note: Note): void {
      appendFileSync(path('progress.jsonl'), linesOf([note]));
      apply(note);
    },
    add(row: Row): void {
      appendFileSync(path(RESULTS), linesOf([row]));
      rows.push(row);
    },
  };
}

export type Folder = ReturnType<typeof openFolder>;

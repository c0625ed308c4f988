import { Fault } from '../../errors.ts';
import { type ArgumentsOf, CALLS } from '../../library/calls.ts';
import type { CallContext, Produced, Tool } from '../../step/call.ts';
import type { StepContext } from '../../step/context.ts';
import { Permit } from '../../step/permissions.ts';
import { linksByOthers, linksShown } from '../../workspace/links.ts';
import { eachFile, isText, textIn } from '../../workspace/read.ts';
import { searcher } from '../../workspace/search.ts';
import { filesAt, leftOut, patterns } from './list.ts';

type Args = ArgumentsOf<'Grep'>;

const LONGEST_SECONDS = 30;
const LONGEST_OUTPUT = 2_000_000;
/** ripgrep's names, where they are not the one extension. */
const TYPES = new Map(
  Object.entries({
    js: 'js,jsx,mjs,cjs',
    ts: 'ts,tsx,mts,cts',
    md: 'md,markdown',
    markdown: 'md,markdown',
    yaml: 'yaml,yml',
    python: 'py',
    ruby: 'rb',
    rust: 'rs',
  }),
);

async function filesFor(call: CallContext, { path, glob, type }: Args) {
  const { globOf } = await patterns();
  const globs = [glob, type && `*.{${TYPES.get(type) ?? type}}`].flatMap((pattern) => pattern || []);
  const tests = globs.map((pattern) => ({
    wanted: pattern[0] !== '!',
    matches: globOf(pattern.replace(/^!/, ''), true),
  }));
  const permit = new Permit(call, 'Grep');
  const { files, hidden } = await filesAt(call.step, permit, path, (file) =>
    tests.every(({ wanted, matches }) => (matches(file.rest) || matches(file.path)) === wanted),
  );
  // To ask only when a file matches would tell whether it does.
  for (const file of files) permit.require('read', [file.path]);
  return { files, hidden };
}

function* excerpt(path: string, lines: string[], found: number[], args: Args): Generator<string> {
  const { '-C': around = 0, '-B': before = around, '-A': after = around, '-n': isNumbered = true } = args;
  const matching = new Set(found);
  let next = 0;
  for (const match of found) {
    if (next && match - before > next && before + after) yield '--';
    for (next = Math.max(next, match - before); next <= match + after && next < lines.length; next++)
      yield [path, ...(isNumbered ? [next + 1] : []), lines[next]].join(matching.has(next) ? ':' : '-');
  }
}

function pauseFor({ signal }: StepContext): () => Promise<void> {
  const deadline = Date.now() + LONGEST_SECONDS * 1000;
  return async () => {
    await scheduler.wait(0, { signal });
    if (Date.now() > deadline) throw new Fault(`The search took over ${LONGEST_SECONDS} s. Narrow path or pattern.`);
  };
}

async function run(args: Args, call: CallContext): Promise<Produced> {
  const { step } = call;
  const { output_mode: mode = 'files_with_matches', multiline = false } = args;
  const regex = (await patterns()).regexOf(args.pattern, { ignoreCase: args['-i'], multiline });
  const search = searcher({ regex, multiline, pause: pauseFor(step) });
  const rows: string[] = [];
  const links: string[][] = [];
  const { files, hidden } = await filesFor(call, args);
  const { note, ...told } = leftOut('Grep', call, hidden);
  const notes = new Set(note ? [note] : []);
  let room = LONGEST_OUTPUT;

  reading: for await (const file of eachFile(step.env, step.job.run, files)) {
    if (!isText(file)) notes.add('Files that are not UTF-8 text were not searched.');
    if (!isText(file) || !file.size) continue;
    const lines = textIn(file)
      .replace(/\r?\n$/, '')
      .split(/\r?\n/);
    const found = await search(lines);
    if (!found.length) continue;
    if (mode === 'content') links.push(linksByOthers(call, file));
    const summary = mode === 'count' ? `${file.path}:${found.length}` : file.path;
    for (const row of mode === 'content' ? excerpt(file.path, lines, found, args) : [summary]) {
      if (room <= 0 || rows.length === (args.head_limit || Infinity)) {
        notes.add(`Cut after ${rows.length} lines; there are more.`);
        break reading;
      }
      rows.push(row.slice(0, LONGEST_OUTPUT));
      room -= row.length;
    }
  }
  const value = mode === 'files_with_matches' ? rows : rows.join('\n');
  return {
    value,
    ...told,
    ...(!rows.length && { text: 'No matches.' }),
    note: [...notes].join(' '),
    links: linksShown(rows.join('\n'), links.flat()),
  };
}

export const grepTool: Tool<Args> = { description: 'Searches files.', schema: CALLS.Grep, ordered: true, run };

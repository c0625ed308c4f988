// Reads results.jsonl, whether `eval` wrote it or another harness with the same fields.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { Fault } from '../errors.ts';
import { plainCount } from '../format.ts';
import { jsonLines, RESULTS } from './lines.ts';

const LARGEST_MEGABYTES = 500;

const absent = <Value>(value: Value | null | undefined) => value ?? undefined;
const Amount = z.number().min(0).nullish();
const Passed = z.union([z.boolean(), z.literal([0, 1])], 'expected 1, 0, true or false');

const Line = z.object({
  prompt_id: z.union([z.string().min(1), z.number()], 'expected the name of a case'),
  prompt: z.string().nullish(),
  tags: z.array(z.string()).nullish(),
  status: z.string().trim().toLowerCase().nullish(),
  grade: z.object({ task_complete: Passed.nullish() }).nullish(),
  checks: z.array(z.object({ check: z.string(), ok: Passed })).nullish(),
  latency_s: Amount,
  in_tokens: Amount,
  out_tokens: Amount,
  model_calls: Amount,
  tool_calls: Amount,
  cost_usd: Amount,
  grading_usd: Amount,
  retries: Amount,
  model: z.string().nullish(),
  rep: z.number().nullish(),
  rehearsal: z.boolean().nullish(),
  run: z.unknown().optional(),
  case_hash: z.string().nullish(),
});

const resultOf = (line: z.infer<typeof Line>, number: number) => ({
  id: String(line.prompt_id),
  line: number,
  run: line.case_hash && typeof line.run === 'string' ? line.run : undefined,
  prompt: absent(line.prompt),
  hash: absent(line.case_hash),
  tags: line.tags ?? [],
  passed: Boolean(line.grade?.task_complete ?? line.checks?.every(({ ok }) => ok)),
  checks: line.checks ?? [],
  seconds: absent(line.latency_s),
  modelCalls: absent(line.model_calls),
  toolCalls: absent(line.tool_calls),
  inTokens: absent(line.in_tokens),
  outTokens: absent(line.out_tokens),
  usd: absent(line.cost_usd),
  gradingUsd: line.grading_usd ?? 0,
  retries: line.retries ?? 0,
  model: line.model ?? '',
  // `fake` is the stand-in of Anthropic's single-agent-loop-kit.
  rehearsal: Boolean(line.rehearsal) || line.model === 'fake',
});

export type Result = ReturnType<typeof resultOf>;

export interface Results {
  name: string;
  results: Result[];
  /** On lines that were left out. */
  notes: string[];
}

/** `given` is the file or its folder. */
export function readResults(given: string): Results {
  const file = statSync(given, { throwIfNoEntry: false })?.isDirectory() ? join(given, RESULTS) : given;
  if (!existsSync(file)) throw new Fault(`There is no ${file}. Give a folder that \`edaha eval\` wrote.`, 'not_found');
  if (statSync(file).size > LARGEST_MEGABYTES * 2 ** 20)
    throw new Fault(`${file} is over ${LARGEST_MEGABYTES} MB. Split it by case.`, 'too_large');

  const results: Result[] = [];
  const leftOut = new Map<string, number>();
  const leaveOut = (why: string) => leftOut.set(why, (leftOut.get(why) ?? 0) + 1);
  const runs = new Set<unknown>();
  const text = new TextDecoder().decode(readFileSync(file));
  for (const [value, number] of jsonLines(file, text, () => leaveOut('cut short'))) {
    const { data, error } = Line.safeParse(value);
    if (error) {
      const { path, message } = error.issues[0]!;
      throw new Fault(`${file}:${number}: Bad ${path.join('.') || 'line'}: ${message}. Mend the line or remove it.`);
    }
    const run = data.case_hash && data.run;
    if ((data.status || 'ok') !== 'ok') leaveOut(`with the status "${data.status}"`);
    else if (data.grade?.task_complete == null && !data.checks?.length) leaveOut('with no grade');
    else if (run && runs.has(run)) leaveOut('repeating a run');
    else {
      runs.add(run);
      results.push(resultOf(data, number));
    }
  }
  const notes = [...leftOut].map(([why, lines]) => `Left out of ${given}: ${plainCount(lines, 'line')} ${why}.`);
  if (!results.length) throw new Fault([`${file} holds no graded trials.`, ...notes].join(' '));
  return { name: given, results, notes };
}

import { createInterface } from 'node:readline/promises';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { Fault } from '../../errors.ts';
import { duration } from '../../format.ts';
import type { Question } from '../../tree/views.ts';
import { oneLine } from '../output.ts';

const CTRL_C = '\x03';
const QUIET_MS = 100;

export function describeQuestion({ agent, kind, text, options, expiresAt, ...question }: Question) {
  const choices = options.map(
    ({ label, description }, index) => `  ${index + 1}. ${oneLine(description ? `${label}: ${description}` : label)}`,
  );
  const verb = { question: 'asks', approval: 'needs approval', message: 'says' }[kind];
  const wait = duration(expiresAt - Date.now());
  const outcome = question.default
    ? `it takes "${oneLine(question.default)}"`
    : kind === 'question' && 'the question fails';
  const fallback = outcome ? [`With no answer in ${wait}, ${outcome}.`] : [];
  return [`${agent} ${verb}: ${text}`, ...choices, ...fallback].join('\n');
}

/** What a person typed, as the API takes it: numbers become their options, and an approval is `yes` or `no`. */
export function answerFrom(question: Question, typed: string): string {
  const text = typed.trim();
  if (!text && question.default) return question.default;
  if (!text) throw new Fault('The answer is empty, and the question has no default.');
  const plain = text.normalize('NFKC').toLowerCase();
  const labels = question.options.map(({ label }) => label);
  const picks = (question.multiSelect ? plain.split(/[\s,、]+/) : [plain]).map(
    (pick) => labels.find((label) => label === pick) ?? (/^\d+$/.test(pick) ? labels[Number(pick) - 1] : undefined),
  );
  const answer = picks.includes(undefined) ? text : picks.join(', ');
  if (question.kind !== 'approval') return answer;
  if (/^(y|yes)$/i.test(answer.normalize('NFKC'))) return 'yes';
  if (/^(n|no)$/i.test(answer.normalize('NFKC'))) return 'no';
  throw new Fault('An approval takes yes or no.');
}

/** Drops what has been typed so far, a half-typed line included: it cannot answer a question that is yet to be shown. */
export async function discardTyped() {
  const { stdin } = process;
  let isQuiet = false;
  const drop = (typed: Buffer) => {
    isQuiet = false;
    if (typed.includes(CTRL_C)) process.emit('SIGINT', 'SIGINT');
  };
  stdin.setRawMode(true).on('data', drop).resume();
  while (!isQuiet) {
    isQuiet = true;
    await setTimeout(QUIET_MS);
    // A busy process meets its timers before its input.
    await setImmediate();
  }
  stdin.off('data', drop).pause().setRawMode(false);
}

/** Reads a line from the terminal. Gives null if `signal` aborts first or the input ends. */
export async function readAnswer(question: Question, signal: AbortSignal): Promise<string | null> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // While it reads a line, Ctrl-C reaches it and not the process.
  terminal.on('SIGINT', () => process.emit('SIGINT', 'SIGINT'));
  const ended = new Promise<null>((resolve) => terminal.once('close', () => resolve(null)));
  const prompt = question.kind === 'approval' ? 'yes or no> ' : question.multiSelect ? 'one or more> ' : '> ';
  try {
    return await Promise.race([terminal.question(prompt, { signal }).catch(() => null), ended]);
  } finally {
    terminal.close();
  }
}

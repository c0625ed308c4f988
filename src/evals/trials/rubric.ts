// Has a model grade a conversation, as a run of its own.
import type { Client } from '../../client/index.ts';
import { isObject, type Json, textOf } from '../../json.ts';
import { GRADER } from '../../library/built-in.ts';
import { hasEnded } from '../../tree/views.ts';
import type { Case } from '../cases/schema.ts';
import type { Graded } from './checks.ts';
import type { Exchange } from './conversation.ts';

export const GRADING_BUDGET = 0.5;

export const rubricsOf = ({ checks }: Case): string[] =>
  checks.flatMap((check) => ('rubric' in check ? [check.rubric] : []));

export const transcriptOf = ({ turns: [prompt = ''] }: Case, exchanges: Exchange[]): Json[] => [
  { person: prompt },
  ...exchanges.flatMap(({ heard, said }): Json[] => [
    { assistant: heard },
    ...(said === null ? [] : [{ person: said }]),
  ]),
];

export async function gradeRubric(
  client: Client,
  key: string,
  rubric: string,
  conversation: Json[],
): Promise<{ usd: number } & ({ graded: Graded } | { error: string })> {
  const request = { agent: GRADER.name, input: { rubric, conversation }, limits: { budget: GRADING_BUDGET } };
  const id = await client.start({ ...request, trial: true }, key);
  let run = await client.run(id, { nodes: false });
  while (!hasEnded(run.status)) run = await client.run(id, { wait: 50, nodes: false });
  const { usd } = run.usage;
  const { answer } = await client.node(id, 'root');
  if (!isObject(answer)) return { usd, error: `The rubric could not be graded. ${run.reason}` };
  const check = `rubric (model-graded): ${rubric}`;
  return { usd, graded: { check, ok: answer.pass === true, detail: textOf(answer.reason ?? ''), model_graded: true } };
}

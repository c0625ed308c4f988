// Has a model grade a conversation, as a run of its own.
import type { Client } from '../../client/index.ts';
import { isObject, type Json, textOf } from '../../json.ts';
import { GRADER } from '../../library/built-in.ts';
import type { Case } from '../cases/schema.ts';
import { consult } from '../consult.ts';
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
  const { usd, answer, reason } = await consult(client, GRADER, { rubric, conversation }, GRADING_BUDGET, key);
  if (!isObject(answer)) return { usd, error: `The rubric could not be graded. ${reason}` };
  const check = `rubric (model-graded): ${rubric}`;
  return { usd, graded: { check, ok: answer.pass === true, detail: textOf(answer.reason ?? ''), model_graded: true } };
}

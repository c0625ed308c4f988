// A line of results.jsonl.
import { hashOf } from '../../hash.ts';
import { textOf } from '../../json.ts';
import type { RunView } from '../../tree/views.ts';
import type { Case } from '../cases/schema.ts';
import type { Evidence, Graded } from './checks.ts';

export interface Trial {
  script: Case;
  /** From 0. */
  rep: number;
}

/** Tags only group results, so a change to them costs no new trials. */
export const hashOfCase = ({ tags: _tags, ...rest }: Case): string => hashOf(JSON.stringify(rest));

export function rowOf({ script, rep }: Trial, run: RunView, evidence: Evidence, checks: Graded[], gradingUsd: number) {
  const byAgent = Object.entries(run.usageByAgent).map(([agent, { calls, inputTokens, outputTokens, usd }]) => [
    agent,
    { calls, input_tokens: inputTokens, output_tokens: outputTokens, cost_usd: usd },
  ]);
  return {
    prompt_id: script.id,
    prompt: script.turns.join('\n'),
    tags: script.tags,
    status: 'ok',
    grade: { task_complete: Number(checks.every(({ ok }) => ok)) },
    checks,
    answer: textOf(evidence.replies.at(-1) ?? ''),
    latency_s: evidence.seconds,
    in_tokens: run.usage.inputTokens,
    out_tokens: run.usage.outputTokens,
    model_calls: run.usage.calls,
    tool_calls: evidence.actions.length,
    by_agent: Object.fromEntries(byAgent) as object,
    actions: evidence.actions,
    model: Object.keys(run.usageByModel).toSorted().join(', '),
    rep,
    cost_usd: run.usage.usd,
    grading_usd: gradingUsd,
    retries: run.nodes.reduce((sum, { retries }) => sum + retries.length, 0),
    rehearsal: run.rehearsal,
    run: run.id,
    case_hash: hashOfCase(script),
  };
}

export type Row = ReturnType<typeof rowOf>;

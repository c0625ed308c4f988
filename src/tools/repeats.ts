// When a child that succeeds counts as the repeat of one that failed: it has the same task, or, as a model often
// rewords a task, the same label.
import { hashOf } from '../hash.ts';
import { isObject } from '../json.ts';
import type { CallContext } from '../step/call.ts';
import type { StepContext } from '../step/context.ts';
import type { Turn } from '../step/entries.ts';
import { openGaps } from '../step/gaps.ts';
import { turnOf } from '../step/journal.ts';
import type { Attempt } from './agent-results.ts';

const labelKeyOf = ({ order }: Attempt) => order?.label && hashOf(`${order.agent.name} ${order.label}`);

const labelled = new WeakMap<Turn, Map<unknown, Turn['reply']>>();

function callsByLabel(turn: Turn) {
  const labelOf = (block: Turn['reply'][number]) =>
    block.type === 'tool_use' && isObject(block.input) && block.input.description;
  if (!labelled.has(turn)) labelled.set(turn, Map.groupBy(turn.reply, labelOf));
  return labelled.get(turn)!;
}

/** A label that several calls of one reply share says nothing about which of them is repeated. */
export function gapKeyOf({ step, id }: CallContext, attempt: Attempt): string {
  const { key, order, ending } = attempt;
  if (!order?.label || (ending?.status === 'done' && !ending.gaps?.length)) return key;
  const turn = step.journal.get(`turn:${turnOf(id)}`);
  return turn && callsByLabel(turn).get(order.label)?.length === 1 ? `${key}+${labelKeyOf(attempt)}` : key;
}

/** The gaps that were open when a step first asked, by the task or label that repeats them. */
const gapsAtStart = new WeakMap<StepContext, Map<string | undefined, { key: string }[]>>();

export function gapsMendedBy({ step }: CallContext, succeeded: Attempt[]): string[] {
  if (!gapsAtStart.has(step)) {
    const keys = openGaps(step.journal).keys();
    const parts = keys.flatMap((key) => key.split('+').map((part) => ({ key, part })));
    gapsAtStart.set(
      step,
      Map.groupBy(parts, ({ part }) => part),
    );
  }
  const repeated = new Set(succeeded.flatMap((attempt) => [attempt.key, labelKeyOf(attempt)]));
  const mended = [...repeated].flatMap((part) => gapsAtStart.get(step)!.get(part) ?? []);
  return [...new Set(mended.map(({ key }) => key))];
}

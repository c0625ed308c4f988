// When a child that succeeds counts as the repeat of one that failed: it has the same task, or, as a model often
// rewords a task, the same label.
import { hashOf } from '../hash.ts';
import { isObject } from '../json.ts';
import type { CallContext } from '../step/call.ts';
import type { StepContext } from '../step/context.ts';
import { openGaps } from '../step/gaps.ts';
import { turnOf } from '../step/journal.ts';
import type { Attempt } from './agent-results.ts';

const labelKeyOf = ({ order }: Attempt) => order?.label && hashOf(`${order.agent.name} ${order.label}`);

/** A label that several calls of one reply share says nothing about which of them is repeated. */
export function gapKeyOf({ step, id }: CallContext, attempt: Attempt): string {
  const { key, order, ending } = attempt;
  if (!order?.label || (ending?.status === 'done' && !ending.gaps?.length)) return key;
  const namesakes = step.journal
    .get(`turn:${turnOf(id)}`)
    ?.reply.filter(
      (block) => block.type === 'tool_use' && isObject(block.input) && block.input.description === order.label,
    );
  return namesakes?.length === 1 ? `${key}+${labelKeyOf(attempt)}` : key;
}

const keysAtStart = new WeakMap<StepContext, string[]>();

export function gapsMendedBy({ step }: CallContext, succeeded: Attempt[]): string[] {
  if (!keysAtStart.has(step)) keysAtStart.set(step, [...openGaps(step.journal).keys()]);
  const repeated = new Set(succeeded.flatMap((attempt) => [attempt.key, labelKeyOf(attempt)]));
  return keysAtStart.get(step)!.filter((key) => key.split('+').some((part) => repeated.has(part)));
}

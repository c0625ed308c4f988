// How a round ends, and what a resume would need to get further.
import type { Limits } from '../library/definition.ts';
import { unknownOutcomes } from './effects.ts';
import { MOST_NODES } from './limits.ts';
import { type Node, ROUNDS, type RunState, type Tree, touch, write } from './state.ts';
import type { Ending, Round } from './views.ts';

/** `needs` is the least that would let the work start which the limit kept back. */
export function meetLimit(tree: Tree, reason: string, needs: Partial<Limits> = {}): void {
  tree.run.limitMet ??= reason;
  Object.assign(tree.run.needs, needs);
  touch(tree);
}

/** The ending that the root's own gives the run: `done` only if the root is whole, no limit was met, and every effect is known. */
export function endingFrom(tree: Tree, root: Node, missing?: string): NonNullable<RunState['ending']> {
  const { limitMet } = tree.run;
  const flaw = limitMet ?? root.error ?? missing;
  const reason = flaw ?? unknownOutcomes(tree)[0] ?? null;
  const status: Ending = reason === null ? 'done' : root.status === 'failed' && !limitMet ? 'failed' : 'partial';
  return { status, reason, final: root.final || flaw === undefined };
}

/** A round is stored in two parts, so that neither has to be read to write the other. */
export function noteRound(tree: Tree, part: 'start' | 'end', facts: Partial<Round>): void {
  write(tree, ROUNDS, `${tree.run.round} ${part}`, JSON.stringify(facts));
}

/** Each round, from the parts that were stored of it. */
export function roundsOf(run: RunState, prompt: string, parts: Map<string, Partial<Round>>): Round[] {
  const first = { kind: 'start', message: prompt, startedAt: run.createdAt } as const;
  const unknown = {
    kind: 'resume',
    message: null,
    startedAt: null,
    status: null,
    reason: null,
    endedAt: null,
  } as const;
  return Array.from({ length: run.round }, (_, at) => {
    const round = at + 1;
    return { round, ...unknown, ...(at ? parts.get(`${round} start`) : first), ...parts.get(`${round} end`) };
  });
}

type Needs = [keyof Limits, number][];

/** A run can have no more nodes than its object holds, whatever its limit says. */
const needsOf = ({ needs, limits }: RunState) =>
  (Object.entries(needs) as Needs).filter(([name]) => name !== 'nodes' || limits.nodes < MOST_NODES);

/** Limits with room for the work that was kept back and for more below it; null if no resume can get further. */
export function remedyOf(run: RunState): { limits: Partial<Limits> } | null {
  if (!run.ending || run.endedAt === null || run.ending.status === 'done') return null;
  const raised = needsOf(run).map(([name, least]) => {
    if (name === 'budget') return [name, Math.ceil(Math.max(least * 1.2, run.limits.budget * 2) * 100) / 100];
    return [name, name === 'depth' ? least + 1 : least * 2];
  });
  return raised.length || !run.ending.final ? { limits: Object.fromEntries(raised) } : null;
}

/** Why a resume with these limits and files would end as the run did, if it would. */
export function whyFutile(run: RunState, limits: Partial<Limits>, definitions: string): string | undefined {
  if (!run.ending?.final || definitions !== run.options.definitions) return undefined;
  if (needsOf(run).some(([name]) => (limits[name] ?? 0) > run.limits[name])) return undefined;
  const flags = Object.entries(remedyOf(run)?.limits ?? {}).map(([name, value]) => `${name} ${value}`);
  const remedy = flags.length ? `Raise its limits: ${flags.join(', ')}.` : 'Change its files, or start a new run.';
  return `A resume would end the same way. ${run.ending.reason} ${remedy}`;
}

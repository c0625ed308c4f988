// Starting children, and collecting how they ended.
import { withoutQueries } from '../format.ts';
import { hashOf } from '../hash.ts';
import type { Agent, Task } from '../library/definition.ts';
import { unpack } from '../run/packing.ts';
import { readAll } from '../run/read.ts';
import type { Fact } from '../tree/messages.ts';
import type { NodeStatus, Receipt } from '../tree/views.ts';
import { headOf } from '../values/preview.ts';
import { boundsBelow } from './bounds.ts';
import { type CallContext, PARKED } from './call.ts';
import { childFor, type Choices } from './child.ts';
import type { StepContext } from './context.ts';
import type { Assignment, Assignments, Ending } from './entries.ts';
import { basisOf, flawsNamed, openFlaws } from './gaps.ts';
import { linksHandedDown } from './seen.ts';

export interface Order extends Pick<Choices, 'label' | 'model'> {
  task: Task;
  lane?: string | undefined;
  /** Its lane says what it works on, by a step, an item or an input. Otherwise its prompt does. */
  isKnownByLane?: boolean;
}

export interface ChildEnding extends Partial<Ending> {
  id: string;
  status: NodeStatus;
  error: string | null;
  receipt: Receipt;
  final?: boolean | undefined;
}

/** What a call asks of an agent: for each item an order, or why none could be made. */
export interface Request {
  agent: Agent;
  orders: (Order | (Assignment & { refused: string }))[];
  note?: string | undefined;
}

/** A child's assignment, and its ending: null for one that a limit refused. */
export type Attempt = Assignment & { ending?: ChildEnding | null };

export type Gathered = Omit<Assignments, 'each'> & { each: Attempt[] };

async function start({ step, id: call, replaces }: CallContext, { agent, orders, note }: Request): Promise<void> {
  const { job, journal, link } = step;
  const bounds = boundsBelow(step);
  const { timezone } = job.options;
  const place = { isRoot: false, atDeepest: job.depth + 1 >= job.deepest, bounds, parentModel: job.model, timezone };
  const linksFor = await linksHandedDown(
    step,
    orders.flatMap((order) => ('task' in order ? order.task : [])),
  );
  const basis = basisOf(journal, call, job.basis);
  const repeats = new Map<string, number>();
  const facts: Fact[] = [];
  const each = orders.map((order): Assignment => {
    if ('refused' in order) return order;
    const { task } = order;
    const key = hashOf(JSON.stringify([agent.name, task]));
    repeats.set(key, (repeats.get(key) ?? 0) + 1);
    // An id depends on the task and not on its place in a list, so a resumed run finds the children that it can keep.
    const again = journal.get(`again:${key}`);
    const id = hashOf([job.node, call, key, repeats.get(key), again ?? []].flat().join(' '));
    const child = { id, basis, lane: order.lane ?? job.lane, ...childFor(step, agent, task, { ...order, ...place }) };
    const work = hashOf(`${step.work} ${order.lane} ${order.isKnownByLane ? '' : task.prompt}`);
    facts.push({
      kind: 'child',
      call,
      child,
      data: JSON.stringify({ ...task, bounds, links: linksFor(task), again, work }),
    });
    return { key, label: headOf(withoutQueries(order.label ?? task.prompt), 60), child: id };
  });
  // A child whose work is being done again is abandoned, so what it did outside is left to those who take over.
  const flaws = openFlaws(journal);
  const redone = [
    ...flawsNamed(journal, call, 'Agent', replaces),
    ...each.flatMap(({ key }) => flaws.get(key)?.gap ?? []),
  ];
  if (redone.length) link.add({ kind: 'detach', children: redone.flatMap(({ child }) => child ?? []) });
  for (const fact of facts) link.add(fact);
  journal.put(
    `children:${call}`,
    each.flatMap(({ child }) => child ?? []),
  );
  journal.put(`assigned:${call}`, { agent: agent.name, isTyped: agent.output !== undefined, each, note });
  if (facts.length) step.openCalls.add(call);
}

/** Reads for all settled calls at once, as one reply may hold a thousand. */
async function readEndings({ env, journal, link, openCalls }: StepContext): Promise<Map<string, ChildEnding | null>> {
  const calls = journal.ids('children').filter((call) => !openCalls.has(call) && !journal.get(`result:${call}`));
  const ids = calls.flatMap((call) => journal.get(`children:${call}`) ?? []);
  const found = await readAll(ids, async (some) => [...(await link.run.endings(some))]);
  const endings = found.map(async (ended, at) => {
    const id = ids[at]!;
    if (!ended) return [id, null] as const;
    const { ending, ...node } = ended;
    return [id, { id, ...node, ...(ending !== null && (await unpack<Ending>(env.BUCKET, ending))) }] as const;
  });
  return new Map(await Promise.all(endings));
}

/**
 * Starts the call's children and parks it; in a later step, gives how each ended. `request` is asked only once, and what
 * it decided is stored, so that no answer can come to another item.
 */
export async function runChildren(call: CallContext, request: () => Request): Promise<Gathered> {
  const { step, id } = call;
  if (!step.journal.get(`assigned:${id}`)) await start(call, request());
  if (step.openCalls.has(id)) throw PARKED;
  const assigned = step.journal.get(`assigned:${id}`)!;
  const endings = assigned.each.some(({ child }) => child) ? await (step.endings ??= readEndings(step)) : undefined;
  return {
    ...assigned,
    each: assigned.each.map((one) => (one.child ? { ...one, ending: endings?.get(one.child) ?? null } : one)),
  };
}

// Starting children, and collecting how they ended.
import { hashOf } from '../hash.ts';
import type { Agent, Task } from '../library/definition.ts';
import { unpack } from '../run/packing.ts';
import { readAll } from '../run/read.ts';
import type { NodeStatus, Receipt } from '../tree/views.ts';
import { type CallContext, PARKED } from './call.ts';
import { childFor, type Choices } from './child.ts';
import type { StepContext } from './context.ts';
import type { Ending } from './entries.ts';
import { basisOf } from './gaps.ts';

export interface Order extends Pick<Choices, 'label' | 'model'> {
  agent: Agent;
  task: Task;
  lane?: string | undefined;
}

export interface ChildEnding extends Partial<Ending> {
  id: string;
  status: NodeStatus;
  error: string | null;
  receipt: Receipt;
}

/** The same for the same agent with the same task. */
export const keyOf = ({ agent, task }: Order): string => hashOf(JSON.stringify([agent.name, task]));

function start({ step, id: call }: CallContext, orders: Order[]): void {
  const { job, link } = step;
  const { bounds } = step.frame;
  const place = {
    isRoot: false,
    atDeepest: job.depth + 1 >= job.deepest,
    bounds,
    parentModel: job.model,
    timezone: job.options.timezone,
  };
  const basis = basisOf(step.journal, call, job.basis);
  const repeats = new Map<string, number>();
  // An id depends on the task and not on its place in a list, so a resumed run finds the children that it can keep.
  const children = orders.map((order) => {
    const key = keyOf(order);
    repeats.set(key, (repeats.get(key) ?? 0) + 1);
    const id = hashOf(`${job.node} ${call} ${key} ${repeats.get(key)}`);
    return {
      child: {
        id,
        basis,
        lane: order.lane ?? job.lane,
        ...childFor(step, order.agent, order.task, { ...order, ...place }),
      },
      data: JSON.stringify({ ...order.task, bounds }),
    };
  });
  for (const child of children) link.add({ kind: 'child', call, ...child });
  step.journal.put(
    `children:${call}`,
    children.map(({ child }) => child.id),
  );
  step.openCalls.add(call);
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

/** Starts the call's children and parks it. In a later step, gives their endings: null for one that a limit refused. */
export async function runChildren(call: CallContext, orders: Order[]): Promise<(ChildEnding | null)[]> {
  const { step, id } = call;
  if (!orders.length) return [];
  if (!step.journal.get(`children:${id}`)) start(call, orders);
  if (step.openCalls.has(id)) throw PARKED;
  const endings = await (step.endings ??= readEndings(step));
  return step.journal.get(`children:${id}`)!.map((child) => endings.get(child) ?? null);
}

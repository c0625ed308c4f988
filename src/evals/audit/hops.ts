// A hop is one start of a sub-agent, as the records show it.
import { textOf } from '../../json.ts';
import type { CallView, NodeDetail, NodeView } from '../../tree/views.ts';
import { namesUsedBy } from '../pin/signs.ts';
import { callsOf, type RunRecord } from '../records.ts';
import { readingOf } from './reading.ts';
import { ownSeconds } from './timing.ts';

export interface Hop {
  run: string;
  node: NodeView;
  detail: NodeDetail | undefined;
  caller: NodeDetail;
  call: CallView;
  /** The caller's time, less its children's, for each of its model calls. */
  secondsPerCall: number | undefined;
  /** The caller's reply held no other work. */
  alone: boolean;
  /** The same reply ended the caller, which so spent no call on retelling. */
  last: boolean;
  /** It ran beside another child, or beside its caller. */
  parallel: boolean;
  /** It was given what another agent made, by name or as a file. */
  handed: boolean;
  /** Tokens. */
  read: number;
  answered: number;
}

export const isWork = ({ tool }: CallView): boolean => tool !== 'Return';

const plainPath = (path: string) => path.replace(/^\.?\//, '');

/** The calls that use a child's answer, or something made from one. */
function callsOnAnswers(caller: NodeDetail): Set<CallView> {
  const [answers, users] = [new Set<string>(), new Set<CallView>()];
  for (const call of callsOf(caller)) {
    if (namesUsedBy(call).some((name) => answers.has(name))) users.add(call);
    if (users.has(call) || call.children.length) answers.add(call.name);
  }
  return users;
}

export function hopsIn(record: RunRecord): Hop[] {
  const { run, details } = record;
  const childrenOf = Map.groupBy(run.nodes, ({ parent }) => parent);
  const nodes = new Map(run.nodes.map((node) => [node.id, node]));
  const written = new Set(run.nodes.flatMap(({ receipt }) => receipt.filesWritten.map(plainPath)));

  function readsAnothersFile(detail: NodeDetail): boolean {
    const own = detail.receipt.filesWritten.map(plainPath);
    const read = callsOf(detail).flatMap(({ tool, args }) => (tool === 'Read' ? textOf(args.file_path ?? '') : []));
    return read.map(plainPath).some((path) => written.has(path) && !own.includes(path));
  }

  return [...details.values()].flatMap((caller) => {
    const onAnswers = callsOnAnswers(caller);
    const seconds = ownSeconds(record, [caller], childrenOf.get(caller.id) ?? []);
    const secondsPerCall = seconds !== undefined && caller.usage.calls ? seconds / caller.usage.calls : undefined;
    return caller.turns.flatMap(({ calls }) => {
      // A call that uses an answer waits for it, even within one reply.
      const waves = Map.groupBy(calls, (call) => onAnswers.has(call));
      const started = new Map(
        [...waves].map(([wave, made]) => [wave, made.flatMap(({ children }) => children).length]),
      );
      const alone = calls.filter(isWork).length === 1;
      const last = !calls.every(isWork);
      return calls.flatMap((call) =>
        call.children.flatMap((id): Hop[] => {
          const [node, detail] = [nodes.get(id), details.get(id)];
          if (node?.status !== 'done') return [];
          const parallel = started.get(onAnswers.has(call))! > 1 || call.args.run_in_background === true;
          const handed = onAnswers.has(call) || (detail !== undefined && readsAnothersFile(detail));
          const hop = { run: run.id, node, detail, caller, call, secondsPerCall, parallel, handed };
          return [{ ...hop, alone: alone && !parallel, last, ...readingOf(node, detail) }];
        }),
      );
    });
  });
}

export const runsOf = (hops: Hop[]): Set<string> => new Set(hops.map(({ run }) => run));

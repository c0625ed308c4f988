import { postReport } from '../delivery/post.ts';
import type { Env } from '../env.ts';
import { withoutQueries } from '../format.ts';
import { markSeen } from '../reuse/seen.ts';
import type { Ending } from '../step/entries.ts';
import { unknownOutcomes } from '../tree/effects.ts';
import { SEARCHER } from '../tree/messages.ts';
import { type Node, ROOT, type Tree } from '../tree/state.ts';
import { listRun } from './catalog.ts';
import { prefixOf, unpack } from './packing.ts';
import { type Salvaged, writeReport } from './report.ts';
import type { Store } from './store.ts';

const SALVAGE_SIZE = 5_000_000;

export const reportKey = (run: string, round: number) => `${prefixOf(run)}reports/${round}.md`;

/** The answers of the highest nodes that are done: those below them are already part of these. */
async function salvage(tree: Tree, endingOf: (node: Node) => Promise<Ending>): Promise<Salvaged[]> {
  const covered = new Set<string | null>();
  const salvaged: Salvaged[] = [];
  let size = 0;
  for (const node of tree.nodes.values()) {
    const isCovered = covered.has(node.parent);
    if (isCovered || node.status === 'done') covered.add(node.id);
    if (isCovered || node.status !== 'done' || node.agent === SEARCHER) continue;
    const ending = size < SALVAGE_SIZE ? await endingOf(node) : { answer: node.summary };
    const answer = ('text' in ending && ending.text) || ending.answer;
    size += JSON.stringify(answer).length;
    salvaged.push({ agent: node.agent, label: withoutQueries(node.label), answer });
  }
  return salvaged;
}

/** Stores all that must be there once an ending shows. It may be repeated. */
export async function publish(env: Env, store: Store, tree: Tree, endedAt: number): Promise<void> {
  const { run } = tree;
  const endingOf = (node: Node) => unpack<Ending>(env.BUCKET, store.entry(node.id, 'ending')!);
  const root = tree.nodes.get(ROOT)!;
  const result = root.status === 'done' ? await endingOf(root) : await salvage(tree, endingOf);
  await markSeen(env, run, Array.isArray(result) ? undefined : result.sightings);
  const report = writeReport(run, result, unknownOutcomes(tree));
  const ended = () => ({ ...tree, run: { ...run, endedAt, revision: run.revision + 1 } });
  const stored = env.BUCKET.put(reportKey(run.id, run.round), report);
  // A letter may link to the report, and the listing must show the letter.
  if (run.post) await stored.then(() => postReport(env, ended(), report));
  await Promise.all([stored, listRun(env, ended())]);
}

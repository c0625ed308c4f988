import type { Env } from '../env.ts';
import type { Json } from '../json.ts';
import { callsIn } from '../step/by-model.ts';
import { type Call, numbered } from '../step/call.ts';
import type { Frame } from '../step/frame.ts';
import { Journal } from '../step/journal.ts';
import { valuesOf } from '../step/stored.ts';
import type { CallView, NodeDetail } from '../tree/views.ts';
import { readJournal } from './read.ts';
import { runNamed } from './run.ts';
import { preview } from '../values/preview.ts';

const textsOf = (blocks: { type: string; text?: string }[]) =>
  blocks.flatMap(({ type, text }) => (type === 'text' && text ? [text] : []));

/** A node's journal, laid out for people. */
export async function nodeDetail(env: Env, run: string, id: string): Promise<NodeDetail> {
  const { node, frame, entries } = await readJournal<Frame>(env, run, id);
  const journal = new Journal(entries);
  const { turns } = journal;
  await valuesOf({ env, job: { run, node: id }, journal }, journal.ids('result'));

  const viewOfCall = ({ id: call, tool, name, args }: Call): CallView => {
    const result = journal.get(`result:${call}`);
    const value = result?.value ?? journal.get(`value:${call}`);
    const status = !result ? 'pending' : result.skipped ? 'skipped' : result.error === undefined ? 'done' : 'failed';
    return {
      id: call,
      tool,
      name,
      args,
      status,
      preview: result?.error ?? (value === undefined ? null : preview(name, value)),
      note: result?.note ?? null,
      size: value === undefined ? 0 : JSON.stringify(value).length,
      children: journal.get(`children:${call}`) ?? [],
    };
  };
  const calls = frame?.agent.steps ? numbered(frame.agent.steps) : callsIn(turns);
  return {
    ...node,
    task: journal.get('task')!,
    system: frame?.system ?? '',
    tools: frame?.callable ?? [],
    turns: calls.map((made, at) => {
      const { ask = [], reply = [], model = null } = turns[at] ?? {};
      const searches = reply.flatMap((block) => (block.type === 'server_tool_use' ? [block.input as Json] : []));
      return { model, said: textsOf(ask), text: textsOf(reply).join(''), searches, calls: made.map(viewOfCall) };
    }),
    rejected: journal.get(`rejected:${turns.length}`)?.text ?? null,
    effects: await runNamed(env, run).effectsOf(id),
    answer: journal.get('ending')?.text ?? journal.get('ending')?.answer ?? null,
  };
}

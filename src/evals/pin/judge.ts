// Whether an agent's recorded calls can stand as its `steps`.
import { type Json, type JsonObject, mapTexts } from '../../json.ts';
import type { Agent, Library } from '../../library/definition.ts';
import { childNamed, definitionOf } from '../../library/reach.ts';
import type { CallView, NodeDetail } from '../../tree/views.ts';
import type { RunRecord } from '../records.ts';
import { ignoredInput, signOfFrozenData } from './signs.ts';

/** `steps` as a file writes them: a call, or a list of calls that run together. */
export type Steps = (JsonObject | JsonObject[])[];
export type Judgement = { steps: Steps } | { reason: string };

/** An argument that is exactly the node's prompt, or one of its inputs, goes by that name. */
function withTaskNamed(node: NodeDetail): NodeDetail {
  const given = [
    ['prompt', node.task.prompt],
    ...Object.entries(node.task.input).map(([name, value]) => [`input.${name}`, value]),
  ];
  const names = new Map(
    given.filter(([, value]) => typeof value === 'string' && value).map(([name, value]) => [value, name as string]),
  );
  const named = (value: Json) => mapTexts(value, (text) => (names.has(text) ? `{{ ${names.get(text)} }}` : text));
  const inCall = (call: CallView) => {
    const data = Object.entries(call.args).filter(([key]) =>
      ['url', 'prompt', 'input', 'match', 'where'].includes(key),
    );
    return { ...call, args: { ...call.args, ...(named(Object.fromEntries(data)) as JsonObject) } };
  };
  return { ...node, turns: node.turns.map((turn) => ({ ...turn, calls: turn.calls.map(inCall) })) };
}

function stepOf(agent: Agent, node: NodeDetail, { tool, name, args }: CallView, library: Library): JsonObject {
  const { run_in_background: _background, ...kept } = args;
  if (tool === 'WebFetch') delete kept.prompt;
  // Steps have no model for a child to inherit.
  const child = tool === 'Agent' && definitionOf(library, childNamed(agent, args.subagent_type as string) ?? '');
  if (child && child.model === 'inherit' && !child.steps) kept.model ??= node.model;
  return { [tool]: tool === 'Return' || tool === 'Write' ? kept : { ...kept, as: name } };
}

function stepsOf(agent: Agent, node: NodeDetail, library: Library): Steps {
  const groups = node.turns.flatMap(({ calls }) => [
    calls.filter(({ tool }) => tool !== 'Return'),
    calls.filter(({ tool }) => tool === 'Return').slice(0, 1),
  ]);
  const written = groups.map((calls) => calls.map((call) => stepOf(agent, node, call, library)));
  return written.filter(({ length }) => length > 0).map((group) => (group.length === 1 ? group[0]! : group));
}

/** The same for steps that differ only in grouping, labels, the order of arguments and the names of results. */
function essenceOf(steps: Steps): string {
  const calls = steps.flat().flatMap((step) => Object.entries(step as Record<string, JsonObject>));
  const places = new Map(calls.map(([, { as }], place) => [as, `#${place}`]));
  const renamed = (text: string) =>
    text.replace(/(?<![.\p{L}\p{N}_-])[\p{L}_][\p{L}\p{N}_-]*/gu, (word) => places.get(word) ?? word);
  const essence = calls.map(([tool, { as: _name, description: _label, ...args }]) => [
    tool,
    Object.entries(args)
      .toSorted(([a], [b]) => a.localeCompare(b))
      .map(([key, value]) => {
        if (['from', 'each', 'value'].includes(key)) return [key, renamed(JSON.stringify([value].flat()))];
        return [key, JSON.stringify(value).replace(/\{\{.*?\}\}|\{%.*?%\}/g, renamed)];
      }),
  ]);
  return JSON.stringify(essence);
}

/** One file serves every node of an agent, so all of them, in all the runs, must agree. */
export function judgeAgent(agent: Agent, records: RunRecord[], library: Library): Judgement {
  if (agent.steps) return { reason: 'it is steps already' };
  if (!library.agents.has(agent.name)) return { reason: 'it has no agent file to rewrite' };
  const drafts = new Map<string, Steps>();
  for (const { run, details } of records) {
    for (const { id, status } of run.nodes.filter((node) => node.agent === agent.name)) {
      const where = records.length > 1 ? ` (run ${run.id})` : '';
      const recorded = details.get(id);
      if (status !== 'done') return { reason: `it did not finish${where}` };
      if (!recorded) return { reason: 'its answer is its own words' };
      if (!recorded.system.includes(agent.body)) return { reason: `its file has changed since it ran${where}` };
      const node = withTaskNamed(recorded);
      const sign = signOfFrozenData(node) ?? ignoredInput(node, Object.keys(agent.input));
      if (sign) return { reason: sign + where };
      const steps = stepsOf(agent, node, library);
      drafts.set(essenceOf(steps), steps);
    }
  }
  const [steps, other] = drafts.values();
  if (!steps) return { reason: 'it did not run' };
  return other ? { reason: `it made its calls in ${drafts.size} different ways` } : { steps };
}

import { Fault, isFault } from '../errors.ts';
import { startOf } from '../format.ts';
import { isObject, type Json, type JsonObject, leavesOf, textOf } from '../json.ts';
import { type ArgumentsOf, CALLS } from '../library/calls.ts';
import type { Agent, Library } from '../library/definition.ts';
import { suggestion } from '../library/nearest.ts';
import { childNamed, definitionOf } from '../library/reach.ts';
import { lanesBelow } from '../reuse/lanes.ts';
import type { CallContext, Produced, Tool } from '../step/call.ts';
import { type Order, type Request, runChildren } from '../step/children.ts';
import { describeFields, fillInput, inputFromItem } from '../values/fields.ts';
import { headOf } from '../values/preview.ts';
import { namesIn, renderPrompt, renderValue } from '../values/template.ts';
import { gatherMany, gatherOne, refusalKey } from './agent-results.ts';
import { itemsOf } from './each.ts';

type Args = ArgumentsOf<'Agent'>;

export function describeChildren(library: Library, { children }: Agent): string {
  const lines = children.flatMap((name) => {
    const child = definitionOf(library, name);
    if (!child) return [];
    const input = Object.keys(child.input).length > 0 && `input ${describeFields(child.input)}`;
    const output = child.output && `output ${describeFields(child.output)}`;
    return [[`- ${name}:`, child.description.replace(/\s+/g, ' '), input, output].filter(Boolean).join(' ')];
  });
  return lines.join('\n');
}

function childOf({ step }: CallContext, asked: string): Agent {
  const { agent } = step.frame;
  const child = definitionOf(step.library, childNamed(agent, asked) ?? '');
  if (!child) throw new Fault(`You cannot start "${asked}". ${suggestion(asked, agent.children)}`);
  return child;
}

function orderFor(agent: Agent, args: Args, call: CallContext, untouched: Set<string>, item?: Json): Order {
  const scope = item === undefined ? call.scope : { ...call.scope, item };
  const options = { lenient: call.lenient };
  const { text, unknown } = renderPrompt(args.prompt ?? '', scope, options);
  for (const markup of unknown) untouched.add(markup);
  const given = renderValue((args.input ?? {}) as JsonObject, scope, options) as JsonObject;
  const input = fillInput(agent.input, { ...(item !== undefined && inputFromItem(agent.input, item)), ...given });
  // A child that would not otherwise get its item has it after the prompt.
  const lacksItem =
    item !== undefined && !Object.keys(input).length && !namesIn(args.prompt ?? '', options).includes('item');
  const prompt = lacksItem ? [text, renderPrompt('{{ item }}', scope).text].filter(Boolean).join('\n\n') : text;
  const title = isObject(item) ? (item.title ?? item.name) : item;
  const label = args.description === undefined ? title : renderPrompt(args.description, scope, options).text;
  return { task: { prompt, input }, label: typeof label === 'string' ? label : undefined, model: args.model };
}

export function refusalAtDepth({ step }: CallContext, child: string): Produced | undefined {
  const { depth, deepest, agent } = step.job;
  if (depth < deepest) return undefined;
  const text = `${agent} could not start ${child}: it is at the depth limit of ${deepest}.`;
  step.link.add({ kind: 'depthLimit', reason: text });
  return { error: text, gaps: [{ key: 'depth', text, final: true }] };
}

const givenIn = ({ prompt, input }: Args) =>
  leavesOf([prompt ?? '', (input ?? {}) as JsonObject]).map((value) => startOf(textOf(value), 200));

function requestOf(args: Args, call: CallContext, items: Json[] | undefined): Request {
  const agent = childOf(call, args.subagent_type);
  const untouched = new Set<string>();
  const lanes = lanesBelow(call, args.input, items);
  const orders = (items ?? [undefined]).map((item, at) => {
    try {
      return {
        ...orderFor(agent, args, call, untouched, item),
        lane: lanes[at],
        isKnownByLane: !call.lenient || item !== undefined || args.input !== undefined,
      };
    } catch (error) {
      if (!isFault(error)) throw error;
      const key = refusalKey(agent.name, item === undefined ? call.id : item);
      return { key, label: headOf(item ?? args.description ?? '', 60), refused: error.message };
    }
  });
  const note = untouched.size
    ? `Sent as typed, as they name nothing stored: ${[...untouched].slice(0, 5).join(' ')}`
    : undefined;
  return { agent, orders, note };
}

async function run(args: Args, call: CallContext): Promise<Produced> {
  const refusal = refusalAtDepth(call, args.subagent_type);
  if (refusal) return refusal;
  const items = args.each === undefined ? undefined : itemsOf(args.each, call.scope);
  const gathered = await runChildren(call, () => requestOf(args, call, items));
  return items ? gatherMany(call, gathered, items) : gatherOne(call, gathered, givenIn(args));
}

export const agentTool: Tool<Args> = {
  description: `Starts a child agent with a fresh context and stores its answer; JSON becomes a value. With each, the \
child's declared input is filled from the item, and you get the items back in order, each with answer (an object's \
fields are added too) and receipt, or error. Receipts come from the runtime: trust them over the child. Agents:`,
  schema: CALLS.Agent,
  names: ['each'],
  templates: ['prompt', 'input', 'description'],
  run,
};

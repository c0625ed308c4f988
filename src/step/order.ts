// Which calls wait for which.
import { isFault } from '../errors.ts';
import { isObject, type Json } from '../json.ts';
import { rootOf } from '../values/names.ts';
import { namesIn, namesInCondition } from '../values/template.ts';
import { type Call, isBackground, type Tool } from './call.ts';
import type { Result } from './entries.ts';

export interface Planned {
  call: Call;
  /** The calls whose results it uses, by name. */
  uses: Map<string, Call>;
  /** The calls that must have settled first. */
  after: Call[];
}

export interface Plan {
  /** The calls that have no result yet, each after those that it waits for. */
  pending: Planned[];
  /** What each name means once all calls are made. */
  named: Map<string, Call>;
}

interface Planning {
  byModel: boolean;
  toolOf: (call: Call) => Tool | undefined;
  resultOf: (call: Call) => Result | undefined;
}

function textsIn(value: Json | undefined): string[] {
  if (typeof value === 'string') return [value];
  return Array.isArray(value) || isObject(value) ? Object.values(value).flatMap(textsIn) : [];
}

/** A name that cannot be read waits for nothing. The call meets the fault when it runs. */
function namesUsed({ args, when }: Call, tool: Tool | undefined, byModel: boolean): string[] {
  try {
    const named = (tool?.names ?? []).flatMap((key) => textsIn(args[key])).map(rootOf);
    const templates = byModel ? (tool?.templates ?? []).flatMap((key) => textsIn(args[key])) : textsIn(args);
    const inTemplates = templates.flatMap((template) => namesIn(template, { lenient: byModel }));
    return [...named, ...inTemplates, ...(when === undefined ? [] : namesInCondition(when))];
  } catch (error) {
    if (isFault(error)) return [];
    throw error;
  }
}

export function plan(turns: Call[][], { byModel, toolOf, resultOf }: Planning): Plan {
  const named = new Map<string, Call>();
  const pending: Planned[] = [];
  const background: Call[] = [];
  for (const calls of turns) {
    const isLatest = calls === turns.at(-1);
    const others = calls.filter(({ tool }) => tool !== 'Return');
    let lastOrdered: Call[] = [];
    for (const call of [...others, ...calls.filter(({ tool }) => tool === 'Return')]) {
      const tool = toolOf(call);
      const result = resultOf(call);
      if (!result) {
        const names = namesUsed(call, tool, byModel).filter((name) => named.has(name));
        const uses = new Map(names.map((name) => [name, named.get(name)!]));
        // A child may read the files that the reply wrote before starting it.
        const inOrder = tool?.ordered || call.tool === 'Agent' || call.tool === 'Skill' ? lastOrdered : [];
        pending.push({
          call,
          uses,
          after: [...uses.values(), ...(call.tool === 'Return' ? [...background, ...others] : inOrder)],
        });
      }
      if (tool?.ordered) lastOrdered = [call];
      if (isBackground(call) && !result) background.push(call);
      // A call that gave nothing leaves its name to an earlier result, once that has been seen or was allowed for.
      const gaveNothing = result?.skipped || (result?.error !== undefined && (call.optional || !isLatest));
      if (!gaveNothing || (!byModel && !named.has(call.name))) named.set(call.name, call);
    }
  }
  return { pending, named };
}

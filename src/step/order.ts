// Which calls wait for which.
import { isFault } from '../errors.ts';
import { stringsIn } from '../json.ts';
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

interface Planning {
  byModel: boolean;
  toolOf: (call: Call) => Tool | undefined;
  resultOf: (call: Call) => Result | undefined;
}

/** A name that cannot be read waits for nothing. The call meets the fault when it runs. */
function namesUsed({ args, when }: Call, tool: Tool | undefined, byModel: boolean): string[] {
  try {
    const named = (tool?.names ?? []).flatMap((key) => stringsIn(args[key])).map(rootOf);
    const templates = byModel ? (tool?.templates ?? []).flatMap((key) => stringsIn(args[key])) : stringsIn(args);
    const inTemplates = templates.flatMap((template) => namesIn(template, { lenient: byModel }));
    return [...named, ...inTemplates, ...(when === undefined ? [] : namesInCondition(when))];
  } catch (error) {
    if (isFault(error)) return [];
    throw error;
  }
}

const returnsLast = (calls: Call[]) =>
  calls.toSorted((a, b) => Number(a.tool === 'Return') - Number(b.tool === 'Return'));

/** Plans a node's turns in their order, each once. */
export class Planner {
  /** What each name means after the turns that have been passed. */
  readonly named = new Map<string, Call>();
  readonly #background: Call[] = [];
  readonly #planning: Planning;

  constructor(planning: Planning) {
    this.#planning = planning;
  }

  /** The next turn's calls that have no result yet, each after those that it waits for. */
  pendingIn(calls: Call[], isLatest: boolean): Planned[] {
    const { byModel, toolOf, resultOf } = this.#planning;
    if (calls.every(resultOf)) return [];
    const namedHere = new Map<string, Call>();
    const meaningOf = (name: string) => namedHere.get(name) ?? this.named.get(name);
    const others = calls.filter(({ tool }) => tool !== 'Return');
    const pending: Planned[] = [];
    let lastOrdered: Call[] = [];
    for (const call of returnsLast(calls)) {
      const tool = toolOf(call);
      if (!resultOf(call)) {
        const names = namesUsed(call, tool, byModel).filter(meaningOf);
        const uses = new Map(names.map((name) => [name, meaningOf(name)!]));
        // A child may read the files that the reply wrote before starting it.
        const inOrder = tool?.ordered || call.tool === 'Agent' || call.tool === 'Skill' ? lastOrdered : [];
        const before = call.tool === 'Return' ? [...this.#background, ...others] : inOrder;
        pending.push({ call, uses, after: [...uses.values(), ...before] });
      }
      if (tool?.ordered) lastOrdered = [call];
      if (this.#takesName(call, meaningOf(call.name), isLatest)) namedHere.set(call.name, call);
    }
    return pending;
  }

  /** Goes past a turn, with the results that it has by now. */
  pass(calls: Call[]): void {
    for (const call of returnsLast(calls)) {
      if (isBackground(call) && !this.#planning.resultOf(call)) this.#background.push(call);
      if (this.#takesName(call, this.named.get(call.name), false)) this.named.set(call.name, call);
    }
  }

  /** The calls of all these turns that have no result yet. */
  plan(turns: Call[][]): Planned[] {
    return turns.flatMap((calls) => {
      const pending = this.pendingIn(calls, calls === turns.at(-1));
      this.pass(calls);
      return pending;
    });
  }

  /** A call that gave nothing leaves its name to an earlier result, once that has been seen or was allowed for. */
  #takesName(call: Call, holder: Call | undefined, isLatest: boolean): boolean {
    const result = this.#planning.resultOf(call);
    const gaveNothing = result?.skipped || (result?.error !== undefined && (call.optional || !isLatest));
    return !gaveNothing || (!this.#planning.byModel && !holder);
  }
}

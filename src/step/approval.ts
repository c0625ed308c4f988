// Which calls wait for a person's yes, and what the person is shown.
import { Fault } from '../errors.ts';
import { hashOf } from '../hash.ts';
import type { Json, JsonObject } from '../json.ts';
import { isAmong } from '../library/grants.ts';
import { ruleFor } from '../library/matching.ts';
import { itemsOf } from '../tools/each.ts';
import { resolve, type Scope } from '../values/names.ts';
import { renderUrl, renderValue } from '../values/template.ts';
import { rulesFor } from './bounds.ts';
import { type CallContext, PARKED, type Produced, type Tool } from './call.ts';
import type { StepContext } from './context.ts';
import { settledOnce } from './effects.ts';
import { answerTo } from './questions.ts';

/** Characters that could hide or reorder what a person reads. */
const INVISIBLE = /[\p{Cf}\p{Zl}\p{Zp}\u007f-\u009f]/gu;
const escaped = (text: string) =>
  text.replaceAll(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** `allow` in settings comes from where the agent's file does, so it waives what that file could, and no more. */
export function needsApproval(step: StepContext, name: string, { outside }: Tool): boolean {
  const { approve, permissionMode } = step.frame.agent;
  if (isAmong(name, approve)) return true;
  if (!outside) return false;
  const isWaived =
    permissionMode === 'bypassPermissions' || ruleFor(rulesFor(step), 'allow', { tool: name, on: 'tool', names: [] });
  return outside.approval ?? (!outside.readOnly && !isWaived);
}

/** The arguments with templates and names filled in: for a call with `each`, once for each item. */
function realArguments(tool: Tool, args: JsonObject, { scope, lenient }: CallContext): Json {
  if (tool.outside) return args;
  const { each, as: _name, ...rest } = args;
  const real = (key: string, value: Json, within: Scope): Json => {
    if (tool.names?.includes(key) && key !== 'file_path' && typeof value === 'string') return resolve(value, within);
    if (!tool.templates?.includes(key)) return value;
    return key === 'url' ? renderUrl(value as string, within) : renderValue(value, within, { lenient });
  };
  const filled = (within: Scope) =>
    Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, real(key, value, within)]));
  if (typeof each !== 'string') return filled(scope);
  return itemsOf(each, scope).map((item) => ({ ...filled({ ...scope, item }), item }));
}

/** Runs the call once the person has approved it. `history` tells them what calls like it have already done. */
export async function approved(
  name: string,
  tool: Tool,
  args: JsonObject,
  call: CallContext,
  run: () => Promise<Produced>,
  history = '',
): Promise<Produced> {
  if (call.step.frame.agent.permissionMode === 'dontAsk')
    throw new Fault(`${name} was denied: it needs approval, and permissionMode is dontAsk.`);
  const shown = () =>
    (JSON.stringify(realArguments(tool, args, call), null, 2) + history).replaceAll(INVISIBLE, escaped);
  const text = settledOnce(call, 'shown', () => `${name} ${shown()}`);
  const answer = answerTo(call.step, call.id, { kind: 'approval', text, default: 'no' });
  if (!answer) throw PARKED;
  const key = hashOf(text);
  if (answer.expired) {
    const error = `${name} was denied and not run: nobody approved it in time.`;
    return { error, gaps: [{ key, text: error }] };
  }
  if (answer.text !== 'yes') throw new Fault(`The person denied this call of ${name}. It was not run.`);
  const produced = await run();
  return { ...produced, mends: [...(produced.mends ?? []), key] };
}

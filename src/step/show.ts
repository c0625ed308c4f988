// What a model sees of its calls' results.
import type Anthropic from '@anthropic-ai/sdk';
import type { Json } from '../json.ts';
import { headOf, preview } from '../values/preview.ts';
import { type Call, isBackground } from './call.ts';
import type { StepContext } from './context.ts';
import type { Result } from './entries.ts';
import { valuesOf } from './stored.ts';

const PREVIEW_TOKENS = 2000;
const SMALLEST_PREVIEW_TOKENS = 40;
/** Shared by the results of one reply, so that a parent with many children stays small. */
const REPLY_TOKENS = 30_000;

export const textBlock = (text: string): Anthropic.TextBlockParam => ({ type: 'text', text: text.toWellFormed() });

function describe({ name, error, text, note }: Result, value: Json, tokens: number): string {
  const body = error ?? text ?? `Stored as ${name}:\n${preview(name, value, tokens)}`;
  const shown = error !== undefined && tokens < PREVIEW_TOKENS ? headOf(body, tokens * 6) : body;
  return [shown, note].filter(Boolean).join('\n').toWellFormed() || '(empty)';
}

async function describeAll(step: StepContext, calls: Call[]): Promise<string[]> {
  const results = calls.map(({ id }) => step.journal.get(`result:${id}`)!);
  const values = await valuesOf(
    step,
    calls.map(({ id }) => id),
  );
  const tokens = Math.max(SMALLEST_PREVIEW_TOKENS, Math.min(PREVIEW_TOKENS, Math.floor(REPLY_TOKENS / calls.length)));
  return results.map((result, at) => describe(result, values[at] ?? null, tokens));
}

/** In the order of the calls, whatever order they finished in. */
export async function toolResults(
  step: StepContext,
  calls: (Call & { useId: string })[],
): Promise<Anthropic.ToolResultBlockParam[]> {
  const awaited = calls.filter((call) => !isBackground(call));
  const described = await describeAll(step, awaited);
  const texts = new Map(awaited.map((call, at) => [call, described[at]!]));
  return calls.map((call) => {
    const block = { type: 'tool_result' as const, tool_use_id: call.useId };
    const text = texts.get(call);
    if (text === undefined)
      return { ...block, content: `Started in the background. Its result will come as ${call.name}.` };
    const { error, image } = step.journal.get(`result:${call.id}`)!;
    const content = image ? [textBlock(text), { type: 'image' as const, source: image }] : text;
    return { ...block, content, ...(error !== undefined && { is_error: true }) };
  });
}

export async function backgroundNews(step: StepContext, calls: Call[]): Promise<string[]> {
  const described = await describeAll(step, calls);
  return calls.map(({ name }, at) => `The background call ${name} has ended. ${described[at]}`);
}

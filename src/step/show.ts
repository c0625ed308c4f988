// What a model sees of its calls' results.
import type Anthropic from '@anthropic-ai/sdk';
import { BYTES_PER_TOKEN, clip, headOf, preview } from '../values/preview.ts';
import { type Call, isBackground } from './call.ts';
import type { StepContext } from './context.ts';
import { valuesOf } from './stored.ts';

const PREVIEW_TOKENS = 2000;
const SMALLEST_PREVIEW_TOKENS = 40;
/** Shared by the results of one reply, so that a parent with many children stays small. */
const REPLY_TOKENS = 30_000;

export const textBlock = (text: string): Anthropic.TextBlockParam => ({ type: 'text', text: text.toWellFormed() });

const MOST_IMAGES = 20;
const SHARED = '[Cut, as the results of one reply share their room. Read the rest with fewer calls at once.]';

/** The most bytes that any one text may have, so that all fit. Short ones leave their room to long ones. */
function shareAmong(texts: string[]): number {
  const sizes = texts.map((text) => Buffer.byteLength(text)).sort((a, b) => a - b);
  let left = REPLY_TOKENS * BYTES_PER_TOKEN;
  for (const [at, size] of sizes.entries()) {
    const share = left / (sizes.length - at);
    if (size > share) return Math.max(share, SMALLEST_PREVIEW_TOKENS * BYTES_PER_TOKEN);
    left -= size;
  }
  return Infinity;
}

function within(text: string, bytes: number): string {
  if (bytes === Infinity || Buffer.byteLength(text) <= bytes) return text;
  const head = clip(text, bytes);
  return `${head.slice(0, head.lastIndexOf('\n') + 1) || `${head}\n`}${SHARED}`;
}

async function describeAll(step: StepContext, calls: Call[]): Promise<string[]> {
  const results = calls.map(({ id }) => step.journal.get(`result:${id}`)!);
  const values = await valuesOf(
    step,
    calls.map(({ id }) => id),
  );
  const tokens = Math.max(SMALLEST_PREVIEW_TOKENS, Math.min(PREVIEW_TOKENS, Math.floor(REPLY_TOKENS / calls.length)));
  // A skill's instructions and a person's answers cannot be asked for in parts.
  const pageOf = (at: number) =>
    ['Read', 'WebSearch'].includes(calls[at]!.tool) || calls[at]!.args.file ? results[at]!.text : undefined;
  const share = shareAmong(calls.flatMap((_, at) => pageOf(at) ?? []));
  return results.map(({ name, error, text, note }, at) => {
    const page = pageOf(at);
    const body =
      (page && within(page, share)) ?? text ?? `Stored as ${name}:\n${preview(name, values[at] ?? null, tokens)}`;
    const shown = error === undefined ? body : tokens < PREVIEW_TOKENS ? headOf(error, tokens * 6) : error;
    return [shown, note].filter(Boolean).join('\n').toWellFormed() || '(empty)';
  });
}

/** In the order of the calls, whatever order they finished in. */
export async function toolResults(
  step: StepContext,
  calls: (Call & { useId: string })[],
): Promise<Anthropic.ToolResultBlockParam[]> {
  const awaited = calls.filter((call) => !isBackground(call));
  const described = await describeAll(step, awaited);
  const texts = new Map(awaited.map((call, at) => [call, described[at]!]));
  let images = 0;
  return calls.map((call) => {
    const block = { type: 'tool_result' as const, tool_use_id: call.useId };
    const text = texts.get(call);
    if (text === undefined)
      return { ...block, content: `Started in the background. Its result will come as ${call.name}.` };
    const { error, image } = step.journal.get(`result:${call.id}`)!;
    if (image && ++images > MOST_IMAGES) return { ...block, content: `${text}\n${SHARED}` };
    const content = image ? [textBlock(text), { type: 'image' as const, source: image }] : text;
    return { ...block, content, ...(error !== undefined && { is_error: true }) };
  });
}

export async function backgroundNews(step: StepContext, calls: Call[]): Promise<string[]> {
  const described = await describeAll(step, calls);
  return calls.map(({ name }, at) => `The background call ${name} has ended. ${described[at]}`);
}

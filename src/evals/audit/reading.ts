// How much a node took into its context, and how much it gave back. A result that is only stored takes no room.
import { textOf } from '../../json.ts';
import type { CallView, NodeDetail, NodeView } from '../../tree/views.ts';
import { PAGE_BYTES } from '../../values/preview.ts';
import { callsOf } from '../records.ts';

const BYTES_PER_TOKEN = 4;
const BYTES_PER_LINE = 100;

const tokensIn = (text: string) => Buffer.byteLength(text) / BYTES_PER_TOKEN;

function tokensShownBy({ tool, args, preview, size }: CallView): number {
  if (tool === 'Return') return 0;
  if (!size || (tool !== 'Read' && tool !== 'Skill')) return tokensIn(preview ?? '');
  const asked = typeof args.limit === 'number' ? args.limit * BYTES_PER_LINE : Infinity;
  return Math.min(size, asked, PAGE_BYTES) / BYTES_PER_TOKEN;
}

/** A node with no detail made no tool call. */
export function readingOf({ usage }: NodeView, detail: NodeDetail | undefined) {
  const perCall = usage.inputTokens / Math.max(1, usage.calls);
  if (!detail) return { read: perCall, answered: usage.outputTokens };
  const task = tokensIn(JSON.stringify(detail.task));
  const shown = callsOf(detail).reduce((tokens, call) => tokens + tokensShownBy(call), task);
  // What a search found is not recorded, so the model's own count stands in for it.
  const searched = detail.turns.some(({ searches }) => searches.length > 0);
  return {
    read: Math.min(usage.inputTokens, Math.max(shown, searched ? perCall : 0)),
    answered: tokensIn(textOf(detail.answer)),
  };
}

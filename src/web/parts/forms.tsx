import type { Limits } from '../../library/definition.ts';
import { typed } from '../words.ts';

const LIMITS = {
  budget: 'Budget, US$',
  nodes: 'Nodes',
  minutes: 'Minutes',
  depth: 'Depth',
  fetches: 'Fetches',
  concurrency: 'Concurrency',
} satisfies Record<keyof Limits, string>;

export const LimitFields = ({ current }: { current: Limits }) => (
  <div class="limits">
    {Object.entries(LIMITS).map(([name, label]) => (
      <label class="field">
        <span>{label}</span>
        <input
          name={`limit.${name}`}
          type="number"
          min={0}
          step="any"
          placeholder={String(current[name as keyof Limits])}
        />
      </label>
    ))}
  </div>
);

/** Those that were filled in. */
export const limitsIn = (form: FormData): Partial<Limits> =>
  Object.fromEntries(
    Object.keys(LIMITS).flatMap((name) => {
      const text = typed(form, `limit.${name}`);
      return text ? [[name, Number(text)]] : [];
    }),
  );

/** Ctrl-Enter or ⌘-Enter sends a form from any of its fields, but not while an input method is composing. */
export function sendOnModEnter(event: KeyboardEvent) {
  if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey) || event.isComposing) return;
  event.preventDefault();
  (event.currentTarget as HTMLFormElement).requestSubmit();
}

// Forms that keep their draft, and say what is wrong at the field where it is wrong.
import { signal } from '@preact/signals';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Client } from '../../client/index.ts';
import { Fault, isFault } from '../../errors.ts';
import { count } from '../../format.ts';
import { type Draft, draftOf, keepDraft } from '../drafts.ts';
import { useAction } from '../hooks.ts';
import { Text } from './basics.tsx';

export class FieldFault extends Fault {
  readonly field: string;

  constructor(field: string, message: string) {
    super(message);
    this.field = field;
  }
}

/** Ctrl-Enter or ⌘-Enter sends a form from any of its fields, but not while an input method is composing. */
function sendOnModEnter(event: KeyboardEvent) {
  if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey) || event.isComposing) return;
  event.preventDefault();
  if (!event.repeat) (event.currentTarget as HTMLFormElement).requestSubmit();
}

/** With a name, what is typed is kept as that draft until the form has been sent. */
export function useForm(name?: string) {
  const [unkept] = useState(() => signal<Draft>({}));
  const draft = name ? draftOf(name) : unkept;
  const keep = (next: Draft) => (name ? keepDraft(name, next) : (unkept.value = next));
  const { act, busy, error, thrown, dismiss } = useAction();
  const fault = thrown instanceof FieldFault ? thrown : undefined;
  const element = useRef<HTMLFormElement>(null);
  const faultId = useId();

  useLayoutEffect(() => {
    const field = element.current?.querySelector<HTMLElement>('[aria-invalid=true]');
    field?.closest('details')?.setAttribute('open', '');
    field?.focus();
  }, [fault]);

  /** Without a text, the field is as if it had never been changed. */
  function set(field: string, text?: string) {
    const { [field]: _before, ...others } = draft.value;
    keep(text === undefined ? others : { ...others, [field]: text });
    dismiss();
  }
  const text = (field: string, initial = '') => draft.value[field] ?? initial;

  return {
    busy,
    fault,
    faultId,
    /** What went wrong, if it is no one field's fault. */
    error: fault ? undefined : error,
    changed: Object.keys(draft.value),
    dismiss,
    set,
    text,
    reset: () => (keep({}), dismiss()),
    /** A field's value. What `parse` refuses is shown at the field. */
    read<Value>(field: string, parse: (typed: string) => Value, initial?: string): Value {
      try {
        return parse(text(field, initial));
      } catch (refusal) {
        throw isFault(refusal) ? new FieldFault(field, refusal.message) : refusal;
      }
    },
    /** The props of a field. */
    field: (field: string, initial = '') => ({
      name: field,
      value: text(field, initial),
      onInput({ currentTarget: { value } }: { currentTarget: { value: string } }) {
        set(field, value === initial ? undefined : value);
      },
      'aria-invalid': fault?.field === field,
      'aria-describedby': fault?.field === field ? faultId : undefined,
    }),
    /** The props of the form itself. */
    sends: (work: (client: Client, submitter: HTMLButtonElement | null) => Promise<unknown>) => ({
      ref: element,
      onKeyDown: sendOnModEnter,
      onSubmit(event: SubmitEvent) {
        event.preventDefault();
        act(async (client) => {
          const sending = work(client, event.submitter as HTMLButtonElement | null);
          const sent = draft.value;
          await sending;
          // What was typed meanwhile has not been sent.
          if (draft.value === sent) keep({});
        });
      },
    }),
  };
}

export type Form = ReturnType<typeof useForm>;

export const FieldProblem = ({ form: { fault, faultId }, field }: { form: Form; field: string }) =>
  fault?.field === field ? (
    <p id={faultId} class="hint bad" role="alert">
      <Text>{fault.message}</Text>
    </p>
  ) : null;

/** Checks a text's length. With `ifBlank`, that is what a blank text is refused with. */
export const textUpTo = (longest: number, ifBlank?: string) => (text: string) => {
  if (ifBlank && !text.trim()) throw new Fault(ifBlank);
  if (text.length > longest) throw new Fault(`This is ${count(text.length - longest, 'character')} too long.`);
  return text;
};

import { Fault } from '../../errors.ts';
import type { Limits } from '../../library/definition.ts';
import { FieldProblem, type Form } from './forms.tsx';

/** A comma may be the decimal mark. `1,000` could be one or a thousand, so it is refused. */
const amount = (example: string) => (text: string) => {
  if (/^[1-9]\d{0,2},\d{3}$/.test(text)) {
    throw new Fault(`Write ${text.replace(',', '')} or ${Number(text.replace(',', '.'))}, whichever you mean.`);
  }
  const number = /^\d{0,15}[.,]?\d{0,15}$/.test(text) ? Number(text.replace(',', '.')) : 0;
  if (number > 0) return number;
  throw new Fault(`Write a number above 0, such as ${example}.`);
};

const wholeFrom = (least: number) => (text: string) => {
  if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
  throw new Fault(`Write a whole number, ${least} or more, in digits alone.`);
};

const LIMITS = [
  { name: 'budget', label: 'Budget, US$', parse: (text) => amount('0.50')(text.replace(/^\$ ?/, '')) },
  { name: 'nodes', label: 'Nodes', parse: wholeFrom(1) },
  { name: 'minutes', label: 'Minutes', parse: amount('30') },
  { name: 'depth', label: 'Depth', parse: wholeFrom(1) },
  { name: 'fetches', label: 'Fetches', parse: wholeFrom(0) },
  { name: 'concurrency', label: 'Concurrency', parse: wholeFrom(1) },
] satisfies { name: keyof Limits; label: string; parse: (text: string) => number }[];

interface Props {
  form: Form;
  /** What holds where a field is blank. */
  current: Limits;
  filled?: Partial<Limits>;
}

// Not `type="number"`, which drops the comma of `0,50` as it is typed.
export const LimitFields = ({ form, current, filled }: Props) => (
  <div class="limits">
    {LIMITS.map(({ name, label }) => (
      <div class="field">
        <label class="field">
          <span>{label}</span>
          <input
            {...form.field(`limit.${name}`, filled?.[name]?.toString())}
            inputmode="decimal"
            autocomplete="off"
            placeholder={String(current[name])}
          />
        </label>
        <FieldProblem form={form} field={`limit.${name}`} />
      </div>
    ))}
  </div>
);

/** Nothing, if its field is blank. */
export function limitIn(form: Form, wanted: keyof Limits, filled?: number): number | undefined {
  const { parse } = LIMITS.find(({ name }) => name === wanted)!;
  // NFKC, as an input method may give full-width digits.
  const read = (text: string) => (text.trim() ? parse(text.normalize('NFKC').trim()) : undefined);
  return form.read(`limit.${wanted}`, read, filled?.toString());
}

/** Those that are filled in. */
export const limitsIn = (form: Form, filled?: Partial<Limits>): Partial<Limits> =>
  Object.fromEntries(
    LIMITS.map(({ name }) => [name, limitIn(form, name, filled?.[name])] as const).filter(
      ([, one]) => one !== undefined,
    ),
  );

import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import type { Client, RunRequest } from '../../client/index.ts';
import { readValue, typesOf } from '../../client/inputs.ts';
import { Fault, messageOf } from '../../errors.ts';
import { type JsonObject, textOf } from '../../json.ts';
import type { Fields } from '../../library/definition.ts';
import { LONGEST_PROMPT } from '../../run/sizes.ts';
import { DEFAULT_LIMITS } from '../../tree/limits.ts';
import { Problem, Text } from '../parts/basics.tsx';
import { FieldFault, FieldProblem, type Form, textUpTo, useForm } from '../parts/forms.tsx';
import { Icon } from '../parts/icon.tsx';
import { LimitFields, limitIn, limitsIn } from '../parts/limits.tsx';
import { go, runLink } from '../route.ts';
import { budgetOf, indented } from '../words.ts';
import { entriesOf, type Entry } from './entries.ts';
import { UploadsField, useUploads } from './uploads.tsx';

const initialOf = (schema: JsonObject) => (schema.default == null ? '' : indented(schema.default));

function Control({ form, name, schema }: { form: Form; name: string; schema: JsonObject }) {
  const types = typesOf(schema);
  const initial = initialOf(schema);
  const shared = { ...form.field(`input.${name}`, initial), 'aria-required': !('default' in schema) };
  const choices = Array.isArray(schema.enum) ? schema.enum : types.every((type) => type === 'boolean') && [true, false];
  if (choices) {
    return (
      <select {...shared}>
        {[...new Set([initial, ...choices.map(textOf), shared.value])].map((choice) => (
          <option key={choice} value={choice}>
            {choice}
          </option>
        ))}
      </select>
    );
  }
  if (types.every((type) => type === 'integer' || type === 'number')) {
    return <input {...shared} class="short" inputmode="decimal" autocomplete="off" />;
  }
  if (types.includes('string')) return <textarea {...shared} rows={1} />;
  const placeholder = types.includes('array') ? 'One on each line, or a, b, c, or JSON' : 'JSON';
  return <textarea {...shared} class="code" rows={4} spellcheck={false} placeholder={placeholder} />;
}

/** A field left as it stood is sent only if its file has just been given another default than the form shows. */
function inputIn(form: Form, fields: Fields, latest: Fields = {}): JsonObject {
  const given = Object.entries(fields).flatMap(([name, schema]) => {
    const initial = initialOf(schema);
    const parse = (text: string) => {
      if (!('default' in schema) && !text.trim()) throw new Fault('Fill this in first.');
      if (text !== initial) return readValue(name, text, schema);
      return initialOf(latest[name] ?? schema) === initial ? undefined : schema.default;
    };
    const value = form.read(`input.${name}`, parse, initial);
    return value === undefined ? [] : [[name, value] as const];
  });
  return Object.fromEntries(given);
}

/** The server checks an input against its whole schema, and names the field that fails. */
function atItsField(error: unknown, fields: Fields): unknown {
  const [, place = '', problem = ''] = /^Bad input\. (.+?): (.*)/s.exec(messageOf(error)) ?? [];
  const name = Object.keys(fields).find((field) => `${place}.`.startsWith(`${field}.`));
  return name ? new FieldFault(`input.${name}`, name === place ? problem : `${place}: ${problem}`) : error;
}

function browserZone() {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return /^(UTC|(?!Etc\/)[A-Za-z]+\/.+)$/.test(timeZone) ? timeZone : undefined;
}

/** Sent again after its reply was lost, even after a reload, the same draft is the same run and is paid for once. */
async function keyOf(draft: string, request: RunRequest) {
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(JSON.stringify(request)));
  return `${draft} ${new Uint8Array(digest).toHex()}`;
}

function Price({ form, budget, rehearsal }: { form: Form; budget: number; rehearsal: boolean }) {
  if (rehearsal) return <span class="hint">Free: a rehearsal, with a stand-in model.</span>;
  try {
    return <span class="hint">Paid: its budget is {budgetOf(limitIn(form, 'budget') ?? budget)}.</span>;
  } catch {
    return <span class="hint">Paid, within its budget.</span>;
  }
}

interface Props {
  entry: Entry;
  rehearsal: boolean;
  /** Changes when the files do. */
  version: string;
}

export function StartForm({ entry, rehearsal, version }: Props) {
  const { name, input: fields = {}, argumentHint, steps, limits, deliversTo = [] } = entry;
  const form = useForm(`start/${name}`);
  const uploads = useUploads(`start/${name}`);
  const current = { ...DEFAULT_LIMITS, ...limits };
  useEffect(form.dismiss, [version]);

  async function start(api: Client) {
    const latest = entriesOf(await api.agents()).find((other) => other.name === name);
    if (!form.text('id')) form.set('id', crypto.randomUUID());
    const request = {
      agent: name,
      prompt: form.read('prompt', textUpTo(LONGEST_PROMPT, name === 'main' ? 'Say what it should do.' : undefined)),
      input: inputIn(form, fields, latest?.input),
      limits: { ...current, ...limitsIn(form) },
      deliver: (deliversTo.length > 0 && Boolean(form.text('deliver'))) || undefined,
      timezone: browserZone(),
      files: await uploads.encoded(),
    };
    const id = await api.start(request, await keyOf(form.text('id'), request)).catch((error) => {
      throw atItsField(error, fields);
    });
    reset();
    go(runLink(id));
  }

  function reset() {
    form.reset();
    uploads.set([]);
  }

  const prompt = (
    <div class="field">
      <label class="field">
        <span>{name.startsWith('/') ? 'Arguments' : 'Prompt'}</span>
        <textarea {...form.field('prompt')} class="roomy" rows={3} placeholder={argumentHint ?? 'What should it do?'} />
      </label>
      <FieldProblem form={form} field="prompt" />
    </div>
  );
  const promptMatters = !steps || Object.keys(fields).length === 0;
  const hasFiles = uploads.files.length > 0;
  const isFolded = (field: string) => field.startsWith('limit.') || (field === 'prompt' && !promptMatters);
  const unfold = hasFiles || form.changed.some(isFolded);
  const details = useRef<HTMLDetailsElement>(null);
  // A draft's files and limits must not be sent unseen.
  useLayoutEffect(() => {
    if (unfold) details.current!.open = true;
  }, [unfold]);
  return (
    <form class="card stack" aria-label="Start a run" {...form.sends(start)}>
      {promptMatters && prompt}
      {Object.entries(fields).map(([field, schema]) => (
        <div class="field" key={field}>
          <label class="field">
            <span>
              {field} {!('default' in schema) && <small class="muted">required</small>}
            </span>
            {typeof schema.description === 'string' && <Text class="hint">{schema.description}</Text>}
            <Control form={form} name={field} schema={schema} />
          </label>
          <FieldProblem form={form} field={`input.${field}`} />
        </div>
      ))}
      {deliversTo.length > 0 && (
        <label class="bar">
          <input
            type="checkbox"
            checked={Boolean(form.text('deliver'))}
            onChange={(event) => form.set('deliver', event.currentTarget.checked ? 'yes' : undefined)}
          />
          Deliver the report to {deliversTo.join(', ')}
        </label>
      )}
      <details ref={details}>
        <summary>
          <Icon name="chevron" />
          Files and limits
        </summary>
        <div class="stack">
          {!promptMatters && prompt}
          <UploadsField form={form} uploads={uploads} />
          <LimitFields form={form} current={current} />
        </div>
      </details>
      <div class="bar wraps go">
        <Problem error={form.error} />
        <button class="primary" aria-busy={form.busy} title="Ctrl-Enter">
          Start run
        </button>
        <Price form={form} budget={current.budget} rehearsal={rehearsal} />
        {(hasFiles || form.changed.some((field) => field !== 'id')) && (
          <button type="button" class="quiet end" onClick={reset}>
            Reset
          </button>
        )}
      </div>
    </form>
  );
}

import { useRef } from 'preact/hooks';
import type { Client } from '../../client/index.ts';
import { readValue, typesOf } from '../../client/inputs.ts';
import { Fault } from '../../errors.ts';
import { type JsonObject, textOf } from '../../json.ts';
import { DEFAULT_LIMITS } from '../../tree/limits.ts';
import { LARGEST_FILE, MB } from '../../workspace/limits.ts';
import { useAction } from '../hooks.ts';
import { Problem, Text } from '../parts/basics.tsx';
import { LimitFields, limitsIn, sendOnModEnter } from '../parts/forms.tsx';
import { Icon } from '../parts/icon.tsx';
import { go, runLink } from '../route.ts';
import { indented, typed } from '../words.ts';
import type { Entry } from './entries.ts';

const initialOf = (schema: JsonObject) => (schema.default == null ? '' : indented(schema.default));

function Control({ name, schema }: { name: string; schema: JsonObject }) {
  const types = typesOf(schema);
  const initial = initialOf(schema);
  const shared = { name: `input.${name}`, required: !('default' in schema) };
  const choices = Array.isArray(schema.enum) ? schema.enum : types.every((type) => type === 'boolean') && [true, false];
  if (choices) {
    return (
      <select {...shared}>
        {[...new Set([initial, ...choices.map(textOf)])].map((choice) => (
          <option value={choice}>{choice}</option>
        ))}
      </select>
    );
  }
  if (types.every((type) => type === 'integer' || type === 'number')) {
    return <input {...shared} class="short" inputmode="decimal" defaultValue={initial} />;
  }
  if (types.includes('string')) return <textarea {...shared} rows={1} defaultValue={initial} />;
  const placeholder = types.includes('array') ? 'One on each line, or a, b, c, or JSON' : 'JSON';
  return (
    <textarea {...shared} class="code" rows={4} spellcheck={false} placeholder={placeholder} defaultValue={initial} />
  );
}

/** A field that was left as it stood is not sent, so the agent's own default holds. */
function inputIn(form: FormData, fields: Record<string, JsonObject>): JsonObject {
  const changed = Object.entries(fields).flatMap(([name, schema]) => {
    const text = typed(form, `input.${name}`);
    return text === initialOf(schema) ? [] : [[name, readValue(name, text, schema)] as const];
  });
  return Object.fromEntries(changed);
}

async function filesIn(form: FormData) {
  const files = (form.getAll('files') as File[]).filter(({ name }) => name);
  if (files.reduce((sum, { size }) => sum + size, 0) > LARGEST_FILE) {
    throw new Fault(`A run starts with at most ${LARGEST_FILE / MB} MB of files.`);
  }
  const read = files.map(async (file) => [file.name, { base64: (await file.bytes()).toBase64() }] as const);
  return Object.fromEntries(await Promise.all(read));
}

export function StartForm({ entry }: { entry: Entry }) {
  const { submit, busy, error } = useAction();
  const { name, input: fields = {}, argumentHint, steps, limits, deliversTo = [] } = entry;
  const sent = useRef({ body: '', key: '' });
  const hasFields = Object.keys(fields).length > 0;

  async function start(api: Client, form: FormData) {
    const request = {
      agent: name,
      prompt: typed(form, 'prompt'),
      input: inputIn(form, fields),
      limits: limitsIn(form),
      deliver: form.has('deliver') || undefined,
      files: await filesIn(form),
    };
    // Sent again after its reply was lost, the same form is the same run, and is paid for once.
    const body = JSON.stringify(request);
    if (body !== sent.current.body) sent.current = { body, key: crypto.randomUUID() };
    go(runLink(await api.start(request, sent.current.key)));
  }

  const prompt = (
    <label class="field">
      <span>{name.startsWith('/') ? 'Arguments' : 'Prompt'}</span>
      <textarea
        name="prompt"
        required={name === 'main'}
        class="roomy"
        rows={3}
        placeholder={argumentHint ?? 'What should it do?'}
      />
    </label>
  );
  const promptMatters = !steps || !hasFields;
  return (
    <form class="card stack" aria-label="Start a run" onSubmit={submit(start)} onKeyDown={sendOnModEnter}>
      {promptMatters && prompt}
      {Object.entries(fields).map(([field, schema]) => (
        <label class="field" key={field}>
          <span>
            {field} {!('default' in schema) && <small class="muted">required</small>}
          </span>
          {typeof schema.description === 'string' && <Text class="hint">{schema.description}</Text>}
          <Control name={field} schema={schema} />
        </label>
      ))}
      {deliversTo.length > 0 && (
        <label class="bar">
          <input type="checkbox" name="deliver" />
          Deliver the report to {deliversTo.join(', ')}
        </label>
      )}
      <details>
        <summary>
          <Icon name="chevron" />
          Files and limits
        </summary>
        <div class="stack">
          {!promptMatters && prompt}
          <label class="field">
            <span>Files for the workspace</span>
            <input name="files" type="file" multiple />
          </label>
          <LimitFields current={{ ...DEFAULT_LIMITS, ...limits }} />
        </div>
      </details>
      <div class="bar wraps go">
        <Problem error={error} />
        <button class="primary" aria-busy={busy}>
          Start run
        </button>
        <span class="hint keys">
          <kbd>Ctrl</kbd> <kbd>Enter</kbd>
        </span>
      </div>
    </form>
  );
}

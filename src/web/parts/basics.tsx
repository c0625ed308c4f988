import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { CallView, NodeStatus, RunStatus } from '../../tree/views.ts';
import { type Loaded, useNow } from '../hooks.ts';
import { indented, languageOf, moment, relative } from '../words.ts';
import { Icon } from './icon.tsx';

export interface Parent {
  children?: ComponentChildren;
}

export const Brand = () => (
  <span class="brand">
    <img src={document.querySelector<HTMLLinkElement>('link[rel=icon]')!.href} alt="" />
    edaha
  </span>
);

type State = RunStatus | NodeStatus | CallView['status'];

export const Mark = ({ status }: { status: State }) => (
  <span class={`mark ${status}`} role="img" aria-label={status} title={status}>
    <Icon name={status === 'pending' ? 'waiting' : status === 'skipped' ? 'cancelled' : status} />
  </span>
);

export const Status = ({ status }: { status: RunStatus | NodeStatus }) => (
  <span class={`status ${status}`}>
    <Icon name={status} />
    <span>{status}</span>
  </span>
);

/** Words from a person, a feed or a model: set in their own language, and unable to turn their neighbours around. */
export const Text = (props: { children: string; class?: string }) => (
  <bdi class={props.class} lang={languageOf(props.children)}>
    {props.children}
  </bdi>
);

const LONGEST_SHOWN = 20_000;

export function Verbatim({ value }: { value: unknown }) {
  const [whole, setWhole] = useState(false);
  const text = indented(value);
  const cut = !whole && text.length > LONGEST_SHOWN;
  return (
    <pre lang={languageOf(text)} tabindex={0}>
      {cut ? `${text.slice(0, LONGEST_SHOWN)}…\n` : text}
      {cut && <button onClick={() => setWhole(true)}>Show all {text.length.toLocaleString('en')} characters</button>}
    </pre>
  );
}

export function When({ time }: { time: number }) {
  return <time title={moment(time)}>{relative(time, useNow(true, 30_000))}</time>;
}

export const Notice = ({ tone, children }: Parent & { tone: 'bad' | 'warn' | 'plain' }) => (
  <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
    <Icon name={tone === 'plain' ? 'info' : 'warning'} />
    <div>{children}</div>
  </div>
);

export const Problem = ({ error, children }: Parent & { error?: string | null }) =>
  error ? (
    <Notice tone="bad">
      <Text>{error}</Text> {children}
    </Notice>
  ) : null;

export const Empty = ({ title, children }: Parent & { title: string }) => (
  <div class="empty">
    <Icon name="branch" />
    <h2>{title}</h2>
    {children}
  </div>
);

export const Loading = () => (
  <p class="loading" role="status">
    Loading…
  </p>
);

export function Await<Value>({
  load,
  children,
}: {
  load: Loaded<Value>;
  children: (value: Value) => ComponentChildren;
}) {
  return (
    <>
      <Problem error={load.error}>
        <button class="link" onClick={load.retry}>
          Try again
        </button>
      </Problem>
      {load.value === undefined ? !load.error && <Loading /> : children(load.value)}
    </>
  );
}

/** Names and values; a pair with no value is left out. */
export const Facts = ({ of, class: kind = 'facts' }: { of: Record<string, ComponentChildren>; class?: string }) => (
  <dl class={kind}>
    {Object.entries(of).map(([name, value]) =>
      value ? (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ) : null,
    )}
  </dl>
);

export const Tags = ({ names }: { names: string[] }) => (
  <span class="tags">
    {names.map((name) => (
      <code>{name}</code>
    ))}
  </span>
);

/** What it holds is drawn only once it is open. */
export function Fold({
  title,
  open: initially = false,
  children,
}: Parent & { title: ComponentChildren; open?: boolean }) {
  const [open, setOpen] = useState(initially);
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Icon name="chevron" />
        {title}
      </summary>
      {open && <div class="stack tight">{children}</div>}
    </details>
  );
}

export const Meter = ({ label, share, warn }: { label: string; share: number; warn?: boolean }) => (
  <span class={warn ? 'meter warn' : 'meter'} role="meter" aria-label={label} aria-valuenow={Math.round(share * 100)}>
    <i style={{ width: `${share * 100}%` }} />
  </span>
);

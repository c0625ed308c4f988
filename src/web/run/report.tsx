// What a run leaves: its report and its files.
import type { Client } from '../../client/index.ts';
import type { RunSummary } from '../../tree/views.ts';
import { useAction, useLoad } from '../hooks.ts';
import { Await, Empty, Problem, Text } from '../parts/basics.tsx';
import { sendOnModEnter } from '../parts/forms.tsx';
import { Icon } from '../parts/icon.tsx';
import { Markdown } from '../parts/markdown.tsx';
import { runLink } from '../route.ts';
import { bytes, typed, unreversed } from '../words.ts';
import type { Live } from './follow.ts';

const REFRESH_MS = 3000;
const SAVING_MS = 60_000;

function save(name: string, contents: BlobPart) {
  // As bytes of no type, which a browser never shows or runs.
  const href = URL.createObjectURL(new Blob([contents], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}

function Conversation({ live: { run, refresh } }: { live: Live }) {
  const { submit, busy, error } = useAction();
  const send = (api: Client, form: FormData) => api.message(run.id, typed(form, 'text')).then(refresh);
  return (
    <form class="stack tight" onSubmit={submit(send)} onKeyDown={sendOnModEnter}>
      <div class="composer">
        <textarea
          name="text"
          rows={1}
          required
          aria-label="Continue the conversation"
          placeholder="Continue the conversation"
        />
        <button class="primary" aria-busy={busy}>
          Send
        </button>
      </div>
      <Problem error={error} />
    </form>
  );
}

function Written({ live }: { live: Live }) {
  const { run, tree } = live;
  const load = useLoad((api) => api.report(run.id), []);
  const converses = tree.values().next().value!.node.model !== null;
  return (
    <div class="page reading stack">
      <Await load={load}>
        {(report) =>
          report ? (
            <>
              <button class="end" onClick={() => save(`${run.agent.replace(/^\//, '')}-${run.id}.md`, report)}>
                <Icon name="download" /> Download Markdown
              </button>
              <article class="card paper">
                <Markdown text={report} />
              </article>
            </>
          ) : (
            <Empty title="The report is empty">
              <p>The run had nothing to say.</p>
            </Empty>
          )
        }
      </Await>
      {converses && <Conversation live={live} />}
    </div>
  );
}

export const Report = ({ live }: { live: Live }) =>
  live.run.endedAt === null ? (
    <Empty title="No report yet">
      <p>
        It will show here when the run ends. <a href={runLink(live.run.id)}>Watch the tree</a>
      </p>
    </Empty>
  ) : (
    <Written key={live.run.round} live={live} />
  );

export function Files({ run: { id, endedAt } }: { run: RunSummary }) {
  const load = useLoad((api) => api.files(id), [endedAt], endedAt === null ? REFRESH_MS : undefined);
  const { act, error } = useAction();
  const download = (path: string) => act(async (api) => save(path.split('/').at(-1)!, await api.file(id, path)));
  return (
    <div class="page reading stack">
      <Problem error={error} />
      <Await load={load}>
        {(files) =>
          files.length === 0 ? (
            <Empty title="No files">
              <p>Files that the run is given, or that its agents write, are listed here.</p>
            </Empty>
          ) : (
            <div class="card files">
              {files.map(({ path, size }) => (
                <button key={path} title="Download" onClick={() => download(path)}>
                  <Text>{unreversed(path)}</Text>
                  <span class="number muted end">{bytes(size)}</span>
                  <Icon name="download" />
                </button>
              ))}
            </div>
          )
        }
      </Await>
    </div>
  );
}

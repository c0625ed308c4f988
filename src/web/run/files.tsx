import type { RunSummary } from '../../tree/views.ts';
import { useAction, useLoad } from '../hooks.ts';
import { Await, Empty, Problem, Text } from '../parts/basics.tsx';
import { Icon } from '../parts/icon.tsx';
import { bytes, unreversed } from '../words.ts';

const REFRESH_MS = 3000;
const SAVING_MS = 60_000;

export function save(name: string, contents: BlobPart) {
  // As bytes of no type, which a browser never shows or runs.
  const href = URL.createObjectURL(new Blob([contents], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}

function FileRow({ run, path, size }: { run: string; path: string; size: number }) {
  const { act, busy, error } = useAction();
  const download = () => act(async (api) => save(path.split('/').at(-1)!, await api.file(run, path)));
  return (
    <>
      <button title="Download" aria-busy={busy} onClick={download}>
        <Text>{unreversed(path)}</Text>
        <span class="number muted end">{bytes(size)}</span>
        <Icon name="download" />
      </button>
      <Problem error={error} />
    </>
  );
}

export function Files({ run: { id, endedAt } }: { run: RunSummary }) {
  const load = useLoad((api) => api.files(id), [endedAt], endedAt === null ? REFRESH_MS : undefined);
  return (
    <div class="page reading stack">
      <Await load={load}>
        {(files) =>
          files.length === 0 ? (
            <Empty title="No files">
              <p>Files that the run is given, or that its agents write, are listed here.</p>
            </Empty>
          ) : (
            <div class="card files">
              {files.map((file) => (
                <FileRow key={file.path} run={id} {...file} />
              ))}
            </div>
          )
        }
      </Await>
    </div>
  );
}

// The files that a run is to start with.
import { useSignal } from '@preact/signals';
import { useState } from 'preact/hooks';
import { count } from '../../format.ts';
import { LARGEST_BODY_MB } from '../../run/sizes.ts';
import { MB, MOST_FILES } from '../../workspace/limits.ts';
import { draftFiles, keepDraftFiles } from '../drafts.ts';
import { Text } from '../parts/basics.tsx';
import { FieldFault, FieldProblem, type Form } from '../parts/forms.tsx';
import { Icon } from '../parts/icon.tsx';
import { bytes, unreversed } from '../words.ts';

/** Base64 takes a third more. Rounding down to whole megabytes leaves room for the rest of the request. */
const MOST_MB = Math.floor((LARGEST_BODY_MB * MB * 0.75) / 1e6);

function excessOf(files: File[]): string | undefined {
  const size = files.reduce((sum, file) => sum + file.size, 0);
  if (size > MOST_MB * 1e6) return `These come to ${bytes(size)}, and a run starts with at most ${MOST_MB} MB.`;
  return files.length > MOST_FILES ? `A run starts with at most ${count(MOST_FILES, 'file')}.` : undefined;
}

export function useUploads(draft: string) {
  const files = useSignal<File[]>([]);
  const [restored] = useState(async () => {
    const kept = await draftFiles(draft);
    files.value = [...kept, ...files.value];
  });
  return {
    files: files.value,
    set(next: File[]) {
      files.value = next;
      if (!excessOf(next)) keepDraftFiles(draft, next);
    },
    /** As a request holds them. */
    async encoded() {
      await restored;
      const excess = excessOf(files.value);
      if (excess) throw new FieldFault('files', excess);
      const encode = async (file: File) => {
        const content = await file.bytes().catch(() => {
          throw new FieldFault('files', `${file.name} has changed or gone since you chose it. Choose it again.`);
        });
        return [file.name, { base64: content.toBase64() }] as const;
      };
      return Object.fromEntries(await Promise.all(files.value.map(encode)));
    },
  };
}

export function UploadsField({ form, uploads }: { form: Form; uploads: ReturnType<typeof useUploads> }) {
  const { files } = uploads;
  const change = (next: File[]) => (uploads.set(next), form.dismiss());
  function add(input: HTMLInputElement) {
    // A workspace has one file of each name, so the later stands in the earlier's place.
    change([...new Map([...files, ...input.files!].map((file) => [file.name, file])).values()]);
    input.value = '';
  }
  const excess = excessOf(files);
  const fault = excess ? new FieldFault('files', excess) : form.fault;
  return (
    <div class="field">
      <span>Files for the workspace</span>
      {files.length > 0 && (
        <ul class="uploads" aria-label="Chosen files">
          {files.map((file) => (
            <li class="bar" key={file.name}>
              <Text class="clip">{unreversed(file.name)}</Text>
              <span class="number muted end">{bytes(file.size)}</span>
              <button
                type="button"
                class="quiet"
                aria-label={`Remove ${file.name}`}
                onClick={() => change(files.filter((other) => other !== file))}
              >
                <Icon name="close" />
              </button>
            </li>
          ))}
        </ul>
      )}
      <div class="bar">
        <label class="button picker">
          Add files
          <input
            type="file"
            multiple
            aria-invalid={fault?.field === 'files'}
            onChange={(event) => add(event.currentTarget)}
          />
        </label>
        <span class="hint">Up to {MOST_MB} MB in all</span>
      </div>
      <FieldProblem form={{ ...form, fault }} field="files" />
    </div>
  );
}

import { dirname, join } from 'node:path/posix';
import { governs, type Layout } from './layout.ts';

const MOST_HOPS = 5;
const CODE_OR_IMPORT = /```[^]*?```|`[^`\n]*`|(?<=^|\s)@([\w./-]+\.(?:md|markdown|txt))\b/g;
const CODE_OR_COMMENT = /(```[^]*?```)|^[ \t]*<!--[^]*?-->[ \t]*\n?/gm;

/** `text` followed by the files that its `@path` lines import, each once. `read` gives nothing for a file it lacks. */
export function withImports(
  file: string,
  text: string,
  read: (file: string) => string | undefined,
  seen = new Set([file]),
  hops = 0,
): string {
  const parts = [text];
  for (const [, path] of hops < MOST_HOPS ? text.matchAll(CODE_OR_IMPORT) : []) {
    const imported = path && join(dirname(file), path);
    if (!imported || seen.has(imported)) continue;
    const content = read(imported);
    seen.add(imported);
    if (content) parts.push(withImports(imported, content, read, seen, hops + 1));
  }
  return parts.map((part) => part.trim()).join('\n\n');
}

/** Gives the CLAUDE.md text for a file: that of its folder and of those above it. */
export function instructionFinder({ instructions }: Layout, files: Map<string, string>) {
  const texts = instructions.map(({ file, text, folder }) => ({
    folder,
    text: withImports(file, text, (path) => files.get(path))
      .replaceAll(CODE_OR_COMMENT, '$1')
      .trim(),
  }));
  return (file: string): string | undefined =>
    texts
      .filter(({ folder, text }) => text && governs(folder, file))
      .map(({ text }) => text)
      .join('\n\n') || undefined;
}

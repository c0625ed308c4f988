import { basename, dirname, join } from 'node:path/posix';
import type { Problem } from './definition.ts';
import { governs, type Layout, projectPathsOf, SERVER_FILE } from './layout.ts';
import { verdictOn } from './matching.ts';
import type { Policy } from './policy.ts';

const MOST_HOPS = 5;
const CODE_OR_IMPORT =
  /```[^]*?```|<!--[^]*?-->|`[^`\n]*`|(?<=^|\s)@([\p{L}\p{N}_~./\\-]+\.(?:md|markdown|txt|json|ya?ml|toml))\b/gu;
const CODE_OR_COMMENT = /(```[^]*?```)|^[ \t]*<!--[^]*?-->[ \t]*\n?/gm;

/** `text` followed by the files that it imports, each once. An `@path` keeps its `@` only if `read` lacks the file. */
export function withImports(
  file: string,
  text: string,
  read: (file: string) => string | undefined,
  seen = new Set([file]),
  hops = 0,
): string {
  const parts: string[] = [];
  const own = text.replaceAll(CODE_OR_IMPORT, (written, path?: string) => {
    if (!path) return written;
    const imported = join(dirname(file), path.replaceAll('\\', '/'));
    if (seen.has(imported)) return path;
    const content = hops < MOST_HOPS ? read(imported) : undefined;
    if (content === undefined) return written;
    parts.push(withImports(imported, content, read, seen.add(imported), hops + 1));
    return path;
  });
  return [own, ...parts].map((part) => part.trimEnd()).join('\n\n');
}

/** Gives the CLAUDE.md text for a file: that of its folder and of those above it. */
export function instructionFinder(
  instructions: Layout['instructions'],
  files: Map<string, string>,
  policyFor: (file: string) => Policy,
  problems: Problem[],
) {
  const texts = instructions.map(({ file, text, folder }) => {
    const { shared, own } = policyFor(file);
    const read = (path: string) =>
      basename(path) === SERVER_FILE ||
      verdictOn([...shared, ...own], { tool: 'Read', on: 'read', names: projectPathsOf(path) })
        ? undefined
        : files.get(path);
    const whole = withImports(file, text, read).replaceAll(CODE_OR_COMMENT, '$1').trim();
    for (const [written, path] of whole.matchAll(CODE_OR_IMPORT)) {
      if (!path) continue;
      const at = files.get(file)!.indexOf(written);
      const message = `${written} is not imported, as no such Markdown file is within reach, or a permission rule covers it. Correct the path, or copy its text in.`;
      problems.push({
        file,
        line: files.get(file)!.slice(0, Math.max(at, 0)).split('\n').length,
        severity: 'warning',
        message,
      });
    }
    return { folder, text: whole };
  });
  return (file: string): string | undefined =>
    texts
      .filter(({ folder, text }) => text && governs(folder, file))
      .map(({ text }) => text)
      .join('\n\n') || undefined;
}

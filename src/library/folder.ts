// The library's only I/O.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import sniffEncoding from 'html-encoding-sniffer';
import { Fault } from '../errors.ts';
import { withImports } from './instructions.ts';
import { isMarkdown, isSkillFile, OUTER, SERVER_FILE } from './layout.ts';

/** The kinds of file that a skill may bundle. The `rules` of wrangler.toml ship the same. */
const BUNDLED_EXTENSIONS = 'md markdown txt json yaml yml toml csv tsv xml html css svg sql sh py js ts'.split(' ');

const CLAUDE_ROOMS = ['agents', 'skills', 'commands'];
const CLAUDE_ENTRIES = new Set([...CLAUDE_ROOMS, 'rules', 'CLAUDE.md']);
const LARGEST_FILE = 4 * 2 ** 20;

const isSkipped = (name: string) =>
  name === 'node_modules' || (name.startsWith('.') && !['.claude', OUTER, SERVER_FILE].includes(name));
const isBundled = (name: string) => BUNDLED_EXTENSIONS.some((extension) => name.endsWith(`.${extension}`));

const isTooLarge = (path: string) => statSync(path).size > LARGEST_FILE;

export function readText(path: string): string {
  if (isTooLarge(path)) throw new Fault(`${path} is over 4 MB. Move it out of the agents folder.`, 'too_large');
  const bytes = readFileSync(path);
  return new TextDecoder(sniffEncoding(bytes, { xml: true, defaultEncoding: 'UTF-8' })).decode(bytes);
}

/** The folder that is read for `dir`: a `.claude` folder stands for the project that holds it, and for its `agents`. */
export function libraryFolder(dir: string): string {
  const inner = join(dir, '.claude');
  if (CLAUDE_ROOMS.some((room) => existsSync(join(inner, room)))) return inner;
  return resolve(dir).endsWith(join(sep, '.claude', 'agents')) ? join(dir, '..') : dir;
}

/** What a `.claude` folder takes from the project around it. Imports are filled in, and must lie within the project. */
function projectFiles(project: string): [string, string][] {
  const read = (file: string) => {
    const path = join(project, file);
    const isText = existsSync(path) && statSync(path).isFile() && /\.(md|markdown|txt)$/.test(realpathSync(path));
    return isText && !file.startsWith('..') ? readText(path) : undefined;
  };
  const seen = new Set(['CLAUDE.md', '.claude/CLAUDE.md']);
  const imported = (file: string) => withImports(file, read(file) ?? '', read, seen);
  const servers = join(project, SERVER_FILE);
  return Object.entries({
    [`${OUTER}/CLAUDE.md`]: imported('CLAUDE.md'),
    'CLAUDE.md': imported('.claude/CLAUDE.md'),
    [`${OUTER}/${SERVER_FILE}`]: existsSync(servers) ? readText(servers) : '',
  }).filter(([, text]) => text);
}

/** The Markdown files, each .mcp.json and the text files in skills' folders, by their paths within `libraryFolder(dir)`. */
export function readFolder(dir: string): Map<string, string> {
  if (!existsSync(dir) || !statSync(dir).isDirectory()) throw new Fault(`There is no folder ${dir}.`, 'not_found');
  const top = resolve(libraryFolder(dir));
  const files = new Map<string, string>();
  const visited = new Set<string>();
  const linked: Parameters<typeof walk>[] = [];

  function walk(folder: string, prefix: string, inSkill: boolean): void {
    const real = realpathSync(folder);
    // Each folder is read once, except that teams may share a skill.
    const visit = prefix.includes('skills/') ? `${prefix.split('/')[0]} ${real}` : real;
    if (visited.has(visit)) return;
    visited.add(visit);
    const entries = readdirSync(folder, { withFileTypes: true }).filter(
      ({ name }) =>
        !isSkipped(name) && (basename(folder) !== '.claude' || CLAUDE_ENTRIES.has(name) || isMarkdown(name)),
    );
    const bundles = inSkill || entries.some(({ name }) => isSkillFile(name));
    for (const entry of entries) {
      const path = join(folder, entry.name);
      const isLink = entry.isSymbolicLink();
      if (isLink && !existsSync(path)) continue;
      const target = isLink ? realpathSync(path) : path;
      const kind = isLink ? statSync(path) : entry;
      // A link to a folder above would take in everything around this one, and a link to a file of another kind, such
      // as a key, would pass it to a model.
      const wanted = (name: string) => isMarkdown(name) || name === SERVER_FILE || (bundles && isBundled(name));
      if (kind.isFile() && wanted(entry.name) && (!isLink || isMarkdown(target) || target.startsWith(real + sep))) {
        const isLeftOut = bundles && !isSkillFile(path) && isTooLarge(path);
        files.set(prefix + entry.name, isLeftOut ? 'This file is over 4 MB, so it was not loaded.' : readText(path));
      } else if (kind.isDirectory() && !isLink) walk(path, `${prefix}${entry.name}/`, bundles);
      else if (kind.isDirectory() && !(real + sep).startsWith(join(target, sep)))
        linked.push([path, `${prefix}${entry.name}/`, false]);
    }
  }

  walk(top, '', false);
  // Links come last, so that a folder that is reached twice keeps its real path.
  for (const link of linked) walk(...link);

  return basename(top) === '.claude' ? new Map([...files, ...projectFiles(dirname(top))]) : files;
}

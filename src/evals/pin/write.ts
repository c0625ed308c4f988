import { cpSync, lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';

/** A copy of the agents folder with these files. What else lies there, such as tools and cases, comes too. */
export function writeDraft(folder: string, files: Map<string, string>, out: string): void {
  // The name is what makes a `.claude` folder one team.
  const target = basename(folder) === '.claude' ? join(out, '.claude') : out;
  const comesToo = (path: string) =>
    !/^(\.|node_modules$)/.test(basename(path)) &&
    !lstatSync(path).isSymbolicLink() &&
    !files.has(relative(folder, path));
  cpSync(folder, target, { recursive: true, filter: (path) => path === folder || comesToo(path) });
  for (const [file, text] of files) {
    mkdirSync(dirname(join(target, file)), { recursive: true });
    writeFileSync(join(target, file), text);
  }
}

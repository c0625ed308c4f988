// An agents folder's tools.ts, compiled for the prebuilt Worker and kept until one of its files changes.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { hashOf } from '../hash.ts';
import type { Problem } from '../library/definition.ts';
import { libraryFolder } from '../library/folder.ts';
import { packaged } from './package.ts';

export const TOOLS_FILE = 'tools.ts';

export interface CompiledTools {
  code: string;
  names: string[];
  problems: Problem[];
}

interface Kept extends CompiledTools {
  /** The hash of each file that went into it, by its path from the folder. */
  sources: Record<string, string>;
}

const NO_TOOLS: CompiledTools = { code: 'export default [];', names: [], problems: [] };
/** The shipped teams' are compiled with the package, and serve any copy of those teams too. */
const SHIPPED = packaged('dist/tools.json');

const hashOfFile = (folder: string, file: string) => hashOf(readFileSync(resolve(folder, file), 'latin1'));

function cacheFor(folder: string): string {
  if (folder === packaged('agents')) return SHIPPED;
  const caches = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  return join(caches, 'edaha', 'tools', `${hashOfFile(folder, TOOLS_FILE)}.json`);
}

function keptIn(cache: string, folder: string): Kept | undefined {
  try {
    const kept = JSON.parse(readFileSync(cache, 'utf8')) as Kept;
    return Object.entries(kept.sources).every(([file, hash]) => hashOfFile(folder, file) === hash) ? kept : undefined;
  } catch {
    return undefined;
  }
}

function keep(cache: string, kept: Kept): void {
  try {
    mkdirSync(dirname(cache), { recursive: true, mode: 0o700 });
    writeFileSync(`${cache}.${process.pid}`, JSON.stringify(kept));
    renameSync(`${cache}.${process.pid}`, cache);
  } catch {
    // With nowhere to keep it, it is compiled each time.
  }
}

export async function toolsIn(agents: string): Promise<CompiledTools> {
  const folder = resolve(libraryFolder(agents));
  if (!existsSync(join(folder, TOOLS_FILE))) return NO_TOOLS;
  const kept = keptIn(cacheFor(folder), folder) ?? keptIn(SHIPPED, folder);
  if (kept) return { code: kept.code, names: kept.names, problems: [] };

  const { bundleTools, tryTools } = await import('./compile.ts');
  const { code, files, problems } = await bundleTools(folder);
  if (problems.length) return { ...NO_TOOLS, problems };
  const sources = Object.fromEntries(files.map((file) => [file, hashOfFile(folder, file)]));
  const compiled = { code, ...(await tryTools(code)) };
  if (!compiled.problems.length) keep(cacheFor(folder), { ...compiled, sources });
  return compiled;
}

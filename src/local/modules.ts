import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Fault } from '../errors.ts';
import { describeProblems } from '../library/describe-problems.ts';
import { libraryFolder, readFolder } from '../library/folder.ts';
import { packaged } from './package.ts';
import { type CompiledTools, toolsIn } from './tools.ts';

const ENTRY = 'worker.js';

/** The built Worker, entry first, and the tools that it imports. */
export function codeModules(tools: string, worker = packaged('dist/worker')) {
  const code = [ENTRY, ...readdirSync(worker).filter((file) => file !== ENTRY)].map((path) =>
    path.endsWith('.wasm')
      ? { type: 'CompiledWasm' as const, path, contents: new Uint8Array(readFileSync(join(worker, path))) }
      : { type: 'ESModule' as const, path, contents: readFileSync(join(worker, path), 'utf8') },
  );
  return [...code, { type: 'ESModule' as const, path: 'tools.js', contents: tools }];
}

/** All that a Worker is made of, as read at one moment. */
export interface Sources {
  tools: CompiledTools;
  code: ReturnType<typeof codeModules>;
  files: Map<string, string>;
}

export async function readSources(
  agents: string,
  { worker, isShared }: { worker?: string; isShared?: boolean } = {},
): Promise<Sources> {
  const tools = await toolsIn(agents);
  return { tools, code: codeModules(tools.code, worker), files: readFolder(agents, { isShared }) };
}

/** No Worker starts with an error in its tools. */
export function sound(sources: Sources, agents: string): Sources {
  const { problems } = sources.tools;
  if (problems.length) throw new Fault(describeProblems(problems, libraryFolder(agents)), 'bad_definitions');
  return sources;
}

/** What the Worker finds under /bundle: its code, and the agent files by their paths in the folder. */
export function modulesOf({ code, files }: Sources) {
  const texts = [...files].map(([path, contents]) => ({
    type: 'Text' as const,
    // workerd reads a module's name as a URL.
    path: path.replace(/[#?%]/g, encodeURIComponent),
    contents,
  }));
  return [...code, ...texts];
}

/** The modules that a deploy sends. */
export const readModules = async (agents: string) =>
  modulesOf(sound(await readSources(agents, { isShared: true }), agents));

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Fault } from '../errors.ts';
import { describeProblems } from '../library/describe-problems.ts';
import { libraryFolder, readFolder } from '../library/folder.ts';
import { packaged } from './package.ts';
import { toolsIn } from './tools.ts';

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

/** What the Worker finds under /bundle: its code, and the agent files by their paths in the folder. */
export async function readModules(agents: string, worker?: string) {
  const { code, problems } = await toolsIn(agents);
  if (problems.length) throw new Fault(describeProblems(problems, libraryFolder(agents)), 'bad_definitions');
  const texts = [...readFolder(agents)].map(([path, contents]) => ({
    type: 'Text' as const,
    // workerd reads a module's name as a URL.
    path: path.replace(/[#?%]/g, encodeURIComponent),
    contents,
  }));
  return [...codeModules(code, worker), ...texts];
}

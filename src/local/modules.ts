import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readFolder } from '../library/folder.ts';
import { packaged } from './package.ts';

const ENTRY = 'worker.js';

/** What the Worker finds under /bundle: its own code, entry first, and the agent files by their paths in the folder. */
export function readModules(agents: string, worker = packaged('dist/worker')) {
  const code = [ENTRY, ...readdirSync(worker).filter((file) => file !== ENTRY)].map((path) =>
    path.endsWith('.wasm')
      ? { type: 'CompiledWasm' as const, path, contents: new Uint8Array(readFileSync(join(worker, path))) }
      : { type: 'ESModule' as const, path, contents: readFileSync(join(worker, path), 'utf8') },
  );
  const texts = [...readFolder(agents)].map(([path, contents]) => ({
    type: 'Text' as const,
    // workerd reads a module's name as a URL.
    path: path.replace(/[#?%]/g, encodeURIComponent),
    contents,
  }));
  return [...code, ...texts];
}

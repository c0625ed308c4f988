// Bundles a user's tools, and learns their names in workerd: `check` never runs a folder's code in Node.
import { builtinModules } from 'node:module';
import { build, type BuildFailure, type Plugin } from 'esbuild';
import { messageOf } from '../errors.ts';
import type { Problem } from '../library/definition.ts';
import { readBindings } from './bindings.ts';
import { codeModules } from './modules.ts';
import { withoutOrphans } from './orphans.ts';
import { packaged } from './package.ts';
import { runtime } from './runtime.ts';
import { type CompiledTools, TOOLS_FILE } from './tools.ts';

const LONGEST_LOAD_MS = 10_000;

const errorAt = (message: string, file = TOOLS_FILE, line = 1): Problem => ({ file, line, severity: 'error', message });

/** A package that the user installed keeps whichever zod it came with. */
const fromEngine: Plugin = {
  name: 'engine',
  setup(bundler) {
    bundler.onResolve({ filter: /^(edaha|zod|zod\/v4)$/ }, ({ path, importer }) => {
      if (path === 'edaha') return { path: './edaha.js', external: true };
      const isOwn = !importer.includes('node_modules') || importer.startsWith(packaged('agents'));
      return isOwn ? { path: './zod.js', external: true } : undefined;
    });
  },
};

export async function bundleTools(folder: string): Promise<{ code: string; files: string[]; problems: Problem[] }> {
  try {
    const { outputFiles, metafile } = await build({
      absWorkingDir: folder,
      entryPoints: [TOOLS_FILE],
      bundle: true,
      format: 'esm',
      target: 'es2024',
      conditions: ['workerd', 'worker', 'browser'],
      external: ['cloudflare:*', 'node:*', ...builtinModules],
      plugins: [fromEngine],
      metafile: true,
      write: false,
      logLevel: 'silent',
    });
    const files = Object.keys(metafile.inputs).filter((file) => !file.startsWith('(disabled):'));
    return { code: outputFiles[0]!.text, files, problems: [] };
  } catch (error) {
    const { errors } = error as Partial<BuildFailure>;
    if (!errors) throw error;
    return {
      code: '',
      files: [],
      problems: errors.map(({ text, location }) => errorAt(text, location?.file, location?.line)),
    };
  }
}

const TRIAL = `
import { edaha } from './edaha.js';
export default {
  async fetch() {
    try {
      const { default: tools } = await import('./tools.js');
      if (!tools) throw new Error('It has no default export. Write "export default [tool, …]".');
      edaha({ tools });
      return Response.json({ names: tools.map(({ name }) => name) });
    } catch (error) {
      return Response.json({ error: String(error?.message ?? error) });
    }
  },
};`;

type Tried = Omit<CompiledTools, 'code'>;

async function load(code: string): Promise<Tried> {
  const { compatibilityDate, compatibilityFlags } = readBindings();
  const options = runtime.convertV4MiniflareOptions({
    compatibilityDate,
    compatibilityFlags,
    cf: false,
    handleStructuredLogs() {},
    modules: [{ type: 'ESModule', path: 'trial.js', contents: TRIAL }, ...codeModules(code)],
    outboundService: () => new runtime.Response(null, { status: 403 }),
  });
  const trial = withoutOrphans(() => new runtime.Miniflare(options));
  try {
    await trial.ready;
    const response = await trial.dispatchFetch('http://tools', { signal: AbortSignal.timeout(LONGEST_LOAD_MS) });
    const { names = [], error } = (await response.json()) as { names?: string[]; error?: string };
    return { names, problems: error === undefined ? [] : [errorAt(error)] };
  } catch (error) {
    return { names: [], problems: [errorAt(`It did not load: ${messageOf(error)}`)] };
  } finally {
    await trial.dispose();
  }
}

let last: { code: string; tried: Promise<Tried> } | undefined;

/** `dev` asks twice a second, and code that fails is in no cache. */
export function tryTools(code: string): Promise<Tried> {
  if (last?.code !== code) last = { code, tried: load(code) };
  return last.tried;
}

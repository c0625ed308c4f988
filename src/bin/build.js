import { build } from 'esbuild';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { builtinModules } from 'node:module';
import { basename, join } from 'node:path';
import { nodeIsRecent } from './launcher.js';
import { pageModule } from './page.js';

const root = join(import.meta.dirname, '../..');

// npm also prepares an installed copy that a project links to. That is built already, and lacks what went into it.
if (basename(join(root, '..')) === 'node_modules') process.exit(0);

/**
 * @param {string} name
 * @param {import('esbuild').BuildOptions} options
 */
async function bundle(name, options) {
  const outdir = join(root, 'dist', name);
  const shared = { absWorkingDir: root, outdir, bundle: true, splitting: true, target: 'es2024' };
  // For RE2, and for bundled CommonJS packages that ask for Node's own modules.
  const banner = { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" };
  const { outputFiles } = await build({ ...shared, ...options, banner, format: 'esm', write: false });
  replaceFolder(outdir, outputFiles);
}

/**
 * Leaves unchanged files alone and swaps the others whole, as commands may be running from the folder.
 * @param {string} outdir
 * @param {{ path: string, contents: Uint8Array }[]} outputFiles
 */
function replaceFolder(outdir, outputFiles) {
  mkdirSync(outdir, { recursive: true });
  for (const { path, contents } of outputFiles) {
    if (existsSync(path) && readFileSync(path).equals(contents)) continue;
    const draft = `${outdir}.${process.pid}`;
    writeFileSync(draft, contents);
    renameSync(draft, path);
  }
  const current = new Set(outputFiles.map(({ path }) => basename(path)));
  for (const file of readdirSync(outdir)) if (!current.has(file)) rmSync(join(outdir, file), { force: true });
}

/**
 * Each agents folder brings its own tools.js, which imports edaha.js and zod.js.
 * @type {import('esbuild').Plugin}
 */
const toolsApart = {
  name: 'tools apart',
  setup: (bundler) =>
    bundler.onResolve({ filter: /\/agents\/tools\.ts$/ }, () => ({ path: './tools.js', external: true })),
};

/**
 * A bundled `require` would put RE2 in the code that every start parses.
 * @type {import('esbuild').Plugin}
 */
const re2Apart = {
  name: 'RE2 apart',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^re2js$/ }, ({ kind }) =>
      kind === 'require-call' ? { path: './re2js.js', external: true } : undefined,
    ),
};

// First, as the Worker imports it.
const web = join(root, 'dist/web');
replaceFolder(web, [{ path: join(web, 'page.js'), contents: Buffer.from(await pageModule(root)) }]);

await Promise.all([
  bundle('cli', {
    entryPoints: [
      'src/cli/main.ts',
      'src/local/host.ts',
      'src/local/tools.ts',
      'src/tools/user-tool.ts',
      { in: 're2js', out: 're2js' },
    ],
    plugins: [re2Apart],
    entryNames: '[name]',
    platform: 'node',
    mainFields: ['module', 'main'],
    external: ['miniflare', 'wrangler', 'esbuild'],
  }),
  bundle('worker', {
    entryPoints: { worker: 'src/worker.ts', edaha: 'src/index.ts', zod: 'zod', re2js: 're2js' },
    plugins: [toolsApart, re2Apart],
    // Every local start reads, hashes and parses it. Names stay, for stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 500,
    conditions: ['workerd', 'worker', 'browser'],
    external: ['cloudflare:*', 'node:*', ...builtinModules],
    loader: { '.wasm': 'copy' },
  }),
]);

// On an older Node, the first command does this.
if (nodeIsRecent) {
  const { toolsIn } = await import(new URL('../../dist/cli/tools.js', import.meta.url).href);
  await toolsIn(join(root, 'agents'));
}

import { build } from 'esbuild';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';

/**
 * The web page as one module, `#page`, so that any Worker which imports edaha serves it with nothing to configure.
 * @param {string} root
 */
export async function pageModule(root) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: ['src/web/main.tsx', 'src/web/style.css', 'src/web/icon.svg'],
    entryNames: '[name]-[hash]',
    outdir: 'assets',
    loader: { '.svg': 'copy' },
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    target: 'es2024',
    write: false,
  });
  const files = new Map(outputFiles.map(({ path, text }) => [basename(path), text]));
  let html = readFileSync(join(root, 'src/web/index.html'), 'utf8');
  for (const name of files.keys()) html = html.replace(`/assets/${name.replace(/-\w+\./, '.')}`, `/assets/${name}`);
  return `export default new Map(${JSON.stringify([['index.html', html], ...files])});\n`;
}

// Lays out for wrangler the very modules that a local server runs. Its own bundler would join the chunks that load on
// demand, and would find agent files by other rules than `check` does.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Fault } from '../errors.ts';
import { readModules } from '../local/modules.ts';
import type { Config } from './config.ts';

export const STAGE = join('.edaha', 'deploy');
const MODULES = 'worker';

/** Gives the path of the configuration. */
export async function stage(config: Config, agents: string): Promise<string> {
  const modules = await readModules(agents);
  rmSync(STAGE, { recursive: true, force: true });
  const written = new Set<string>();
  for (const { path, contents } of modules) {
    if (written.has(path)) throw new Fault(`${path} has the name of one of edaha's own files. Rename it.`);
    written.add(path);
    const file = join(STAGE, MODULES, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, contents);
  }

  // Code lies at the top. All that is in a folder is text, a skill's scripts too.
  const globOf = (path: string) => (path.includes('/') ? '*/**' : path);
  const rules = Array.from(
    Map.groupBy(modules, ({ type }) => type),
    ([type, some]) => ({ type, globs: [...new Set(some.map(({ path }) => globOf(path)))], fallthrough: false }),
  );
  const main = `${MODULES}/${modules[0]!.path}`;
  const built = { main, base_dir: MODULES, no_bundle: true, find_additional_modules: true, rules };
  const file = join(STAGE, 'wrangler.json');
  writeFileSync(file, JSON.stringify({ ...config, ...built }, null, 2));
  return file;
}

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BIN, startProcess, temporaryFolder } from '../cli/project.js';

/** A user's folder with these files, and a home and a temporary folder that are nobody else's. */
export function userFolder(files = {}, name = 'shop') {
  const home = temporaryFolder();
  const path = (...parts) => join(home, name, ...parts);
  const tmp = join(home, 'tmp');
  for (const folder of [path(), tmp]) mkdirSync(folder);
  function write(more) {
    for (const [file, text] of Object.entries(more)) {
      mkdirSync(dirname(path(file)), { recursive: true });
      writeFileSync(path(file), text);
    }
  }
  write(files);
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: tmp,
    WRANGLER_SEND_METRICS: 'false',
    WRANGLER_HIDE_BANNER: 'true',
    CLOUDFLARE_CF_FETCH_ENABLED: 'false',
  };
  const start = (...args) => startProcess(process.execPath, [BIN, ...args], { cwd: path(), env });
  const read = (file) => readFileSync(path(file), 'utf8');
  return { path, tmp, env, write, read, start, edaha: (...args) => start(...args).ended };
}

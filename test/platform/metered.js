import { cpSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packaged } from '../../src/local/package.ts';

/** A folder with the built Worker inside meter.js. `GET /meter` gives `{counts, most}` since it was last asked. */
export function meteredWorker() {
  const folder = mkdtempSync(join(tmpdir(), 'edaha-test-'));
  cpSync(packaged('dist/worker'), folder, { recursive: true });
  renameSync(join(folder, 'worker.js'), join(folder, 'engine.js'));
  cpSync(join(import.meta.dirname, 'meter.js'), join(folder, 'worker.js'));
  return { folder, remove: () => rmSync(folder, { recursive: true }) };
}

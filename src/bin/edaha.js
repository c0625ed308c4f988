#!/usr/bin/env node
import { launch, nodeIsRecent } from './launcher.js';

if (nodeIsRecent) {
  process.once('disconnect', () => process.kill(process.pid, 'SIGKILL'));
  process.channel?.unref();
  process.getBuiltinModule('node:module').enableCompileCache();
  await import(new URL('../../dist/cli/main.js', import.meta.url).href);
} else {
  launch(process.argv.slice(1), { tether: true });
}

import { existsSync, mkdirSync } from 'node:fs';
import { scaffold } from '../../project/scaffold.ts';
import { defineCommand } from '../command.ts';
import { print } from '../output.ts';
import { quoted } from '../place.ts';

export default defineCommand({
  usage: '[DIR]',
  about: `Makes a project in DIR, or here: the shipped teams, a tools.ts for your own tools, a wrangler.toml and a
package.json. It replaces no file, and a folder that has agents of its own keeps those alone.`,
  options: {},
  async run(_values, [folder]) {
    if (folder) {
      mkdirSync(folder, { recursive: true });
      process.chdir(folder);
    }
    const { written, hasTeams } = scaffold();
    const next = [
      folder && `cd ${quoted(folder)}`,
      !existsSync('node_modules/edaha') && 'npm install',
      hasTeams ? 'npx edaha agents' : 'npx edaha check',
      'npx edaha run AGENT --rehearse',
    ];
    print(written.length ? `Wrote ${written.join(', ')}.` : 'Nothing was missing.');
    print(`\nNext:\n  ${next.filter(Boolean).join('\n  ')}`);
  },
});

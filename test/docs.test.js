import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { loadLibrary } from '../src/library/load.ts';

const PAGES = globSync(['README*.md', 'docs/*.md']).map((page) => [page, readFileSync(page, 'utf8')]);

const agentsIn = (text) =>
  Array.from(text.matchAll(/^```markdown\n(---\nname: (\S+)\n[^]*?)^```$/gm), ([, file, name]) => [`${name}.md`, file]);

test.each(PAGES.filter(([, text]) => text.includes('```markdown')))(
  'the agent files shown in %s pass check',
  (_, text) => {
    const { agents, problems } = loadLibrary(new Map(agentsIn(text)));
    expect(agents.size).toBe(text.split('```markdown').length - 1);
    expect(problems).toEqual([]);
  },
);

test.each(PAGES)('the links in %s lead somewhere', (page, text) => {
  const prose = text.replace(/^ *```[^]*?^ *```$|`[^`\n]*`/gm, '');
  const targets = Array.from(prose.matchAll(/\]\((?!https?:|#)([^)#]+)/g), ([, path]) => join(dirname(page), path));
  expect(targets.filter((path) => !existsSync(path))).toEqual([]);
});

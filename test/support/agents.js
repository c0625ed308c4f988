import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { stringify } from 'yaml';

function agentFile(name, { body = `You are the ${name} agent.`, ...fields }) {
  return `---\n${stringify({ name, description: `The ${name} agent`, ...fields })}---\n${body}\n`;
}

/**
 * Writes `{'team/lead.md': 'the whole file'}`, or `{lead: {tools: 'Agent', body: '…'}}`, where the object is the
 * frontmatter and `name`, `description` and `body` have defaults.
 */
export function writeAgents(folder, files) {
  for (const [key, content] of Object.entries(files)) {
    const path = join(folder, extname(key) ? key : `${key}.md`);
    const name = basename(path) === 'SKILL.md' ? basename(dirname(path)) : basename(path, '.md');
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content.constructor === Object ? agentFile(name, content) : content);
  }
  return folder;
}

/** Tells whose request it is by finding a file's body in it: `lead`, `/skill`, or else `main`. */
export function agentRecogniser(folder) {
  const known = readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith('.md'))
    .flatMap((file) => {
      const text = readFileSync(join(folder, file), 'utf8').replaceAll('\r\n', '\n');
      const [, frontmatter, body] = /^\uFEFF?---\n(.*?)\n---\n(.*)$/s.exec(text) ?? [];
      // A skill's placeholders are filled in before it is sent.
      const opening = body?.split('$')[0].trim();
      if (!opening) return [];
      const isSkill = basename(file) === 'SKILL.md';
      const name =
        /^name:\s*['"]?([^'"\n]+)/m.exec(frontmatter)?.[1] ?? basename(isSkill ? dirname(file) : file, '.md');
      return [{ name: isSkill ? `/${name}` : name, isSkill, opening }];
    })
    .toSorted((a, b) => a.isSkill - b.isSkill || b.opening.length - a.opening.length);

  return ({ system, prompt }) =>
    known.find(({ opening, isSkill }) => system.includes(opening) || (isSkill && prompt.includes(opening)))?.name ??
    'main';
}

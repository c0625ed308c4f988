// The form that a prompt prescribes for its answer, in a fenced block.
import type { Brief } from './brief.ts';
import { placeholder } from './invent.ts';

const fenced = (language: string, { instructions }: Brief) =>
  new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'm').exec(instructions)?.[1];

/** A template to return, with the file behind each name: the one in "Read FILE as `name`", else one that was supplied. */
export function templateIn(brief: Brief): { template: string; reads: { file_path: string; as: string }[] } | undefined {
  // A last heading with nothing under it is for the model to fill.
  const template = fenced('liquid', brief)?.replace(
    /\n#.*\n$/,
    `$&\n${placeholder('A real model writes this part.')}\n`,
  );
  const reads = Array.from(
    brief.instructions.matchAll(/\bread (?:(\S+\.\w+)|[\w ]+?) as `(\w+)`/gi),
    ([, file, as = '']) => ({
      file_path: file ?? brief.supplied.find((path) => path.includes(as)) ?? brief.supplied[0] ?? '',
      as,
    }),
  );
  return template && reads.length > 0 && reads.every(({ file_path }) => file_path) ? { template, reads } : undefined;
}

function rowsUnder(rule: string, { links }: Brief): string[] {
  const columns = rule.match(/-+/g)?.length ?? 0;
  return links.map((link, index) => {
    const cells = [String(index + 1), `[Sample source](${link})`, ...Array<string>(columns).fill('…')];
    return `| ${cells.slice(0, columns).join(' | ')} |`;
  });
}

/** A Markdown outline filled in: its title is the subject, its prose is marked as a placeholder, its tables list links. */
export function filledOutline(brief: Brief): string | undefined {
  const fill = (line: string): string[] => {
    if (line.startsWith('# ')) return [`# ${placeholder(brief.subject)}`];
    if (/^\|[-:| ]+$/.test(line)) return [line, ...rowsUnder(line, brief)];
    return [/^([#|]|$)/.test(line) ? line : placeholder(line)];
  };
  return fenced('(?:markdown|md)', brief)?.split('\n').flatMap(fill).join('\n');
}

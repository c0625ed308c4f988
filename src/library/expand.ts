import { dirname } from 'node:path/posix';
import { someOf } from '../format.ts';
import type { Skill } from './definition.ts';

interface Occasion {
  runId: string;
  effort?: string;
}

const WORD = /"([^"]*)"|(?<!\S)'([^']*)'(?!\S)|(\S+)/g;
const PLACEHOLDER =
  /(?<=^|\s)!`(?<shell>[^`\n]+)`|^```!\n(?<script>[^]*?)```|(?<escape>\\)?\$(?:\{(?<variable>CLAUDE_\w+)\}|ARGUMENTS\[(?<index>\d+)\]|(?<word>\w+(?:-\w+)*))/gm;

/**
 * A skill's body with its placeholders filled, in one pass, so that arguments stay text. `${CLAUDE_SKILL_DIR}` is the
 * skill's folder, and `${CLAUDE_PROJECT_DIR}` the top of the workspace.
 */
export function expandSkill(skill: Skill, argumentsText: string, run: Occasion): string {
  const all = argumentsText.trim();
  const words = [...all.matchAll(WORD)].map(([, double, single, bare]) => double ?? single ?? bare ?? '');
  const variables: Record<string, string | undefined> = {
    CLAUDE_SKILL_DIR: dirname(skill.file),
    CLAUDE_PROJECT_DIR: '.',
    CLAUDE_SESSION_ID: run.runId,
    CLAUDE_EFFORT: skill.definition.effort ?? run.effort ?? 'medium',
  };

  /** `$topic-notes` is the argument `topic-notes` if there is one, and otherwise `$topic` and some text. */
  function argument(word: string): string | undefined {
    if (word === 'ARGUMENTS') return all;
    if (/^\d+$/.test(word)) return words[Number(word)];
    if (skill.arguments.includes(word)) return words[skill.arguments.indexOf(word)] ?? '';
    const dash = word.lastIndexOf('-');
    return dash < 0 ? undefined : argument(word.slice(0, dash))?.concat(word.slice(dash));
  }

  let isConsumed = false;
  const text = skill.body.replaceAll(PLACEHOLDER, (written: string, ...rest: unknown[]) => {
    const { shell, script, escape, variable, index, word } = Object(rest.at(-1));
    if (shell ?? script) return `(not run, as there is no shell here: \`${(shell ?? script).trim()}\`)`;
    const value = variable ? variables[variable] : argument(index ?? word);
    if (escape) return value !== undefined || /^\d/.test(index ?? word) ? written.slice(1) : written;
    isConsumed ||= !variable && value !== undefined;
    return value ?? written;
  });
  return all && !isConsumed ? `${text}\n\nARGUMENTS: ${all}` : text;
}

const FILES_LISTED = 50;

/** What a model is given of a skill: its expanded body, and the names of its files. */
export function skillText(skill: Skill, argumentsText: string, run: Occasion): string {
  const files = Object.keys(skill.files);
  const list = `\n\nIts files, read with Skill {skill: "${skill.name}", file}: ${someOf(files, FILES_LISTED)}`;
  return expandSkill(skill, argumentsText, run) + (files.length ? list : '');
}

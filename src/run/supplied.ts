// What a root is told of the files that its run starts with. A file that could reach nobody refuses the run.
import { isUtf8 } from 'node:buffer';
import { Fault } from '../errors.ts';
import type { Agent, Library, Task } from '../library/definition.ts';
import { readsFiles, rulesOver, teamOf, touchesFiles, usesPrompt, verdictOnShowing } from '../library/uploads.ts';
import type { Change } from '../workspace/changes.ts';
import { describeUploads, STDIN_FILE } from '../workspace/uploads.ts';
import { LONGEST_PROMPT } from './sizes.ts';

type File = Change<Uint8Array>;

const textOf = ({ body }: File) => (isUtf8(body!) && !body!.includes(0) ? Buffer.from(body!).toString() : undefined);

/** The command line also ends the prompt with piped text, for a root that cannot choose to read it. */
function isInPrompt(file: File, prompt: string): boolean {
  const text = file.path === STDIN_FILE && textOf(file);
  return Boolean(text && prompt.endsWith(text));
}

/** The files' texts, or why they cannot be put in a task. */
function quoted(library: Library, root: Agent, files: File[], room: number): { text: string } | { why: string } {
  const rules = rulesOver(library, [root]);
  let text = '';
  for (const file of files) {
    const verdict = verdictOnShowing(rules, file.path);
    if (verdict) return { why: `reading ${file.path} is ${verdict.why}` };
    const contents = textOf(file);
    if (contents === undefined) return { why: `${file.path} is not UTF-8 text` };
    text += `\n<file name=${JSON.stringify(file.path)}>\n${contents}\n</file>`;
    if (text.length > room) return { why: `a task holds at most ${LONGEST_PROMPT.toLocaleString('en')} characters` };
  }
  return { text };
}

function checkSteps(root: Agent, team: Agent[], files: File[], { prompt, input }: Task) {
  const isPiped = files.some((file) => isInPrompt(file, prompt));
  if (isPiped && !usesPrompt(root) && !JSON.stringify([team, input]).includes(STDIN_FILE)) {
    const remedy = `Use {{ prompt }} in a step, read ${STDIN_FILE}, or give --no-stdin.`;
    throw new Fault(`${root.name} runs steps, and none of them uses piped input. ${remedy}`);
  }
  if (files.length > Number(isPiped) && !team.some(touchesFiles))
    throw new Fault(`${root.name} runs steps, and neither they nor their agents use files. Add a Read step.`);
}

/** Fields for the root's input. They are not in the prompt, which a skill takes for its arguments. */
export function tellOfFiles(library: Library, root: Agent, files: File[], task: Task, delegates: boolean) {
  if (files.length === 0) return {};
  const team = delegates ? teamOf(library, root) : [root];
  if (root.steps) return (checkSteps(root, team, files, task), {});
  const named = { 'Files in the workspace': describeUploads(files) };
  if (readsFiles(root)) return named;
  const unseen = files.filter((file) => !isInPrompt(file, task.prompt));
  if (unseen.length === 0) return {};
  if (team.some(readsFiles))
    return { ...named, 'To use them': 'You cannot read them yourself. Name them to an agent that can.' };

  const shown = quoted(library, root, unseen, LONGEST_PROMPT - task.prompt.length);
  if ('text' in shown) return { ...named, 'Their contents': shown.text };
  // To list a file, or to append to it, takes no reading.
  if (team.some(touchesFiles)) return { ...named, 'Their contents': 'You cannot read them. Say so if you need to.' };
  throw new Fault(`${root.name} has no tool that reads files, and they cannot go in its task, as ${shown.why}.`);
}

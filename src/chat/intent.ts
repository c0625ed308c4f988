// What a person's words ask for.
import { Fault } from '../errors.ts';
import type { JsonObject } from '../json.ts';
import { MAIN } from '../library/built-in.ts';
import type { Question, RunSummary } from '../tree/views.ts';
import type { Incoming } from './channel.ts';
import { answersOf, readAnswer, readButton } from './choices.ts';

export type Intent =
  | { kind: 'start'; agent: string; text: string; input?: JsonObject }
  | { kind: 'answer'; run: string; question: string; text: string; isTalk: boolean }
  | { kind: 'continue'; run: string; round: number; text: string }
  | { kind: 'cancel'; run: string }
  | { kind: 'help' }
  | { kind: 'nothing' };

/** A run that the words may be meant for. */
export interface Conversation {
  run: RunSummary;
  isAsker: boolean;
  /** The question that the person meant, of those that they had been sent when they spoke. */
  shown: string | undefined;
}

export interface Setting {
  /** The agents that are open to chat. */
  open: string[];
  /** The run whose thread, button or id it came with. */
  pointedAt: Conversation | undefined;
  /** The person's latest run in this chat. */
  latest: Conversation | undefined;
}

const closed = (agent: string) => new Fault(`${agent} is not open to chat.`, 'forbidden');
const notAsker = () => new Fault('Only the person who asked can answer, approve or cancel.', 'forbidden');

function firstWord(text: string): [word: string, rest: string] {
  const [word = ''] = text.split(/\s/, 1);
  return [word.normalize('NFKC').toLowerCase(), text.slice(word.length).trim()];
}

/** A skill is `/name`, which may be written with or without its slash. */
const openAs = (word: string, open: string[]) =>
  open.find((name) => name.toLowerCase().replace(/^\//, '') === word.toLowerCase().replace(/^\//, ''));

function answer({ run, isAsker }: Conversation, id: string, read: (question: Question) => string | undefined): Intent {
  if (!isAsker) throw notAsker();
  const question = run.questions.find((open) => open.id === id);
  const text = question && read(question);
  if (!question || text === undefined) throw new Fault('That question is no longer open.', 'conflict');
  if (question.kind === 'approval' && !answersOf(question).includes(text.toLowerCase())) {
    throw new Fault('Answer yes or no.');
  }
  return { kind: 'answer', run: run.id, question: id, text, isTalk: question.kind === 'message' };
}

function replyTo(conversation: Conversation, text: string, open: string[]): Intent {
  const { run, isAsker, shown } = conversation;
  if (!text) throw new Fault('The reply is empty.');
  if (text.toLowerCase() === 'cancel') {
    if (!isAsker) throw notAsker();
    if (run.endedAt !== null) throw new Fault(`${run.agent} has already ended.`, 'conflict');
    return { kind: 'cancel', run: run.id };
  }
  if (run.questions.some(({ id }) => id === shown)) {
    return answer(conversation, shown!, (question) => readAnswer(question, text));
  }
  if (run.questions.length) throw new Fault('Another question is open. Reply to that one.', 'conflict');
  if (run.endedAt === null) throw new Fault(`${run.agent} is still working. Send that again later.`, 'conflict');
  if (!openAs(run.agent, open)) throw closed(run.agent);
  return { kind: 'continue', run: run.id, round: run.round, text };
}

function byName({ text, choice, named = {} }: Incoming, { open, pointedAt }: Setting): Intent {
  if (named.agent !== undefined) {
    const agent = openAs(named.agent, open);
    if (!agent) throw closed(named.agent);
    return { kind: 'start', agent, text, input: named.input };
  }
  if (!pointedAt) throw new Fault('There is no such run here.', 'not_found');
  if (choice !== undefined) {
    const { question, at } = readButton(choice);
    return answer(pointedAt, question, (asked) => answersOf(asked)[at]);
  }
  return named.question ? answer(pointedAt, named.question, () => text) : replyTo(pointedAt, text, open);
}

/** Throws a `Fault` with words for the person when it cannot be done. */
export function intentOf(said: Incoming, setting: Setting): Intent {
  if (said.named || said.choice !== undefined) return byName(said, setting);
  const { open, pointedAt, latest } = setting;
  const { text, manner } = said;
  const isOwnRun = pointedAt?.isAsker || pointedAt?.run.origin?.person === said.from.person;
  if (manner === 'overheard' && !(isOwnRun && text)) return { kind: 'nothing' };
  if (pointedAt) return replyTo(pointedAt, text, open);
  // An answer may begin with any word, an agent's name included.
  if (manner === 'private' && latest?.run.questions.length) return replyTo(latest, text, open);

  const [word, rest] = firstWord(text);
  if (!rest && (word === '' || word === 'help')) return { kind: 'help' };
  if (word === 'reply' || (word === 'cancel' && !rest)) {
    if (!latest) throw new Fault('You have no run in this chat.', 'not_found');
    return replyTo(latest, word === 'reply' ? rest : word, open);
  }
  const agent = openAs(word, open);
  if (agent) return { kind: 'start', agent, text: rest };
  if (manner === 'private' && latest) return replyTo(latest, text, open);
  return open.includes(MAIN) ? { kind: 'start', agent: MAIN, text } : { kind: 'help' };
}

/** Whether it counts toward the hourly cap. An answer only lets a run that was already counted go on. */
export const costs = (intent: Intent) =>
  intent.kind === 'start' || intent.kind === 'continue' || (intent.kind === 'answer' && intent.isTalk);

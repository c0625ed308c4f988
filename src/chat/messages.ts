// A letter as the messages that a person reads.
import { escapeText } from '../values/escape.ts';
import { type Block, blocksOf, line } from './blocks.ts';
import type { Letter } from './channel.ts';
import { type Button, buttonsFor } from './choices.ts';
import { type Dialect, layOut } from './layout.ts';

export type Message = {
  text: string;
  buttons: Button[];
};

export interface Manners extends Dialect {
  /** The most messages that a report takes when the rest can be linked. */
  mostMessages: number;
  /** Completes "To answer, …". */
  howToAnswer: string;
}

/** With no link to give, it is better to go on, but not to flood the chat. */
const MOST_UNLINKED = 20;

type LetterOf<Kind> = Extract<Letter, { kind: Kind }>;

function questionBlocks({ question }: LetterOf<'question'>, { howToAnswer }: Manners): Block[] {
  const { kind, agent, text, options } = question;
  const heading = (words: string) => line([{ text: `${agent} ${words}`, style: 'bold' }]);
  const hint = (words = '') => line([{ text: `To answer${words}, ${howToAnswer}.`, style: 'italic' }]);
  if (kind === 'message') return [...blocksOf(text), hint()];
  if (kind === 'approval') return [heading('needs your approval'), { kind: 'code', text }, hint(' yes or no')];
  const listed = options.map(({ label, description }, at) =>
    line([{ text: description ? `${label}: ${description}` : label }], `${at + 1}. `, at > 0),
  );
  const asked = text.split('\n').map((words, at) => line([{ text: words }], '', at > 0));
  return [heading('asks'), ...asked, ...listed, hint(question.multiSelect ? ' with one or more numbers' : '')];
}

function reportTexts({ markdown, isCut, link, run }: LetterOf<'report'>, manners: Manners): string[] {
  const most = link ? manners.mostMessages : MOST_UNLINKED;
  const whole = layOut(blocksOf(markdown), manners, most);
  if (!whole.length) return layOut(blocksOf(`${escapeText(run.agent)} finished, with nothing to report.`), manners);
  if (whole.length <= most && !isCut) return whole;
  const rest = link
    ? [{ text: 'The report goes on. ' }, { text: 'Read it whole', href: link }]
    : [{ text: 'The report goes on. To read it whole: ' }, { text: `edaha show ${run.id}`, style: 'code' as const }];
  return [...whole.slice(0, most - 1), ...layOut([line(rest)], manners)];
}

function textsOf(letter: Letter, manners: Manners): string[] {
  if (letter.kind === 'report') return reportTexts(letter, manners);
  if (letter.kind === 'question') return layOut(questionBlocks(letter, manners), manners);
  const lines = letter.text.split('\n').map((text) => line([{ text }], '', true));
  return layOut(lines, manners);
}

/** Buttons come last, so that nobody approves what they have not been sent in full. */
export function messagesOf(letter: Letter, manners: Manners): Message[] {
  const buttons = letter.kind === 'question' ? buttonsFor(letter.run, letter.question) : [];
  return textsOf(letter, manners).map((text, at, all) => ({ text, buttons: at === all.length - 1 ? buttons : [] }));
}

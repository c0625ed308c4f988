// How a message looks on Slack.
import { headOf } from '../values/preview.ts';
import { blocksOf, type Span } from './blocks.ts';
import type { Address } from './channel.ts';
import { type Dialect, layOut } from './layout.ts';
import { escapeAngles, markdownCode, markdownSpan, unmentioned } from './markup.ts';
import type { Manners, Message } from './messages.ts';

const rowOf = (cells: Span[][]) => `| ${cells.map((cell) => cell.map(markdownSpan).join('')).join(' | ')} |`;

export const MANNERS: Manners = {
  // A message takes 12,000 characters, of which its tables may have 10,000.
  longest: 10_000,
  mostBlocks: 45,
  mostMessages: 3,
  howToAnswer: 'reply in the thread, or send /edaha reply and your answer',
  span: markdownSpan,
  code: markdownCode,
  table: (head, rows) =>
    rows.length < 100 && head.length <= 20
      ? [rowOf(head), `|${' --- |'.repeat(head.length)}`, ...rows.map(rowOf)].join('\n')
      : undefined,
};

const MRKDWN_MARKS = { bold: '*', italic: '_', strike: '~', code: '`' };

/** Slack's older markup, in pieces that fit a section. */
const MRKDWN: Dialect = {
  longest: 3000,
  span({ text, style, href }) {
    const words = escapeAngles(unmentioned(text));
    const mark = style ? MRKDWN_MARKS[style] : '';
    return mark + (href ? `<${escapeAngles(href).replaceAll('|', '%7C')}|${words}>` : words) + mark;
  },
  code: (text) => escapeAngles(markdownCode(text)),
};

/** For a notification, which shows no markup. */
const WORDS: Dialect = { longest: MANNERS.longest, span: ({ text }) => text, code: (text) => text };

const NO_PREVIEWS = { unfurl_links: false, unfurl_media: false };

const section = (text: string) => ({ type: 'section', text: { type: 'mrkdwn', text, verbatim: true } });

function actionsOf({ buttons }: Message) {
  const elements = buttons.map(({ label, value }, at) => ({
    type: 'button',
    action_id: `choice-${at}`,
    text: { type: 'plain_text', text: label },
    value,
  }));
  return elements.length ? [{ type: 'actions', elements }] : [];
}

export function inMarkdown(message: Message, { person, thread }: Address) {
  // To be named in its first message makes the person follow the thread.
  const named = person && !thread ? [section(`<@${person}>`)] : [];
  const blocks = [...named, { type: 'markdown', text: message.text }, ...actionsOf(message)];
  const [words = '…'] = layOut(blocksOf(message.text), WORDS, 0);
  return { text: escapeAngles(unmentioned(headOf(words, 150))), blocks, mrkdwn: false, ...NO_PREVIEWS };
}

/** For where a Markdown block is refused, as Slack's webhooks do with a 500. */
export function inMrkdwn(message: Message) {
  const texts = layOut(blocksOf(message.text), MRKDWN);
  const actions = actionsOf(message);
  const blocks = actions.length ? [...texts.map(section), ...actions] : undefined;
  return { text: texts.join('\n'), blocks, ...NO_PREVIEWS };
}

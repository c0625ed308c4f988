// Untrusted Markdown as elements. No HTML is ever written or parsed, so text can only be text.
import { type ComponentChild, Fragment, h } from 'preact';
import { createReader } from '../../markdown.ts';
import { languageOf } from '../words.ts';

const parser = createReader();

type Token = ReturnType<typeof parser.parse>[number];

const link = (href: unknown, children: ComponentChild) =>
  h('a', { href: String(href), title: String(href), target: '_blank', rel: 'noopener noreferrer' }, children);

function leaf(token: Token): ComponentChild {
  const { type, tag, content, children } = token;
  if (type === 'inline') return h('span', { lang: languageOf(content) }, nest(children ?? []));
  // An image would tell its host who reads the report, and whatever else the address holds.
  if (type === 'image') return token.attrGet('src') ? link(token.attrGet('src'), content || 'image') : content;
  if (type === 'fence' || type === 'code_block') return h('pre', { tabindex: 0 }, content);
  if (type === 'code_inline') return h('code', null, content);
  if (type === 'hardbreak' || type === 'hr') return h(tag, null);
  return type === 'softbreak' ? '\n' : content;
}

function wrap(token: Token, children: ComponentChild[]): ComponentChild {
  if (token.hidden) return h(Fragment, null, children);
  if (token.tag === 'a') return token.attrGet('href') ? link(token.attrGet('href'), children) : children;
  // The only attributes that the parser gives: a column's alignment and a list's first number.
  const given = { style: token.attrGet('style'), start: token.attrGet('start') };
  const element = h(token.tag, { ...given, 'data-head': token.attrGet('data-head') }, children);
  return token.tag === 'table' ? h('div', { class: 'scrolls', tabindex: 0 }, element) : element;
}

function nest(tokens: Token[]): ComponentChild[] {
  const open: { token?: Token; children: ComponentChild[] }[] = [{ children: [] }];
  for (const token of tokens) {
    if (token.nesting === 1) {
      open.push({ token, children: [] });
      continue;
    }
    const closed = token.nesting === -1 ? open.pop() : undefined;
    open.at(-1)!.children.push(closed ? wrap(closed.token!, closed.children) : leaf(token));
  }
  return open[0]!.children;
}

/** Each cell learns its column's heading, for a phone, where a row is shown as a list. */
function headCells(tokens: Token[]): Token[] {
  let heads: string[] = [];
  let column = 0;
  for (const [at, token] of tokens.entries()) {
    if (token.type === 'table_open') heads = [];
    if (token.type === 'tr_open') column = 0;
    if (token.type === 'th_open') heads.push(tokens[at + 1]!.children!.map(({ content }) => content).join(''));
    if (token.type === 'td_open') token.attrSet('data-head', heads[column++] ?? '');
  }
  return tokens;
}

export const elementsOf = (markdown: string) => nest(headCells(parser.parse(markdown, {})));

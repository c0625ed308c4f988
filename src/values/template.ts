import { Fault, isFault } from '../errors.ts';
import { type Json, mapTexts } from '../json.ts';
import { percentEncoded } from './escape.ts';
import { tame } from './lenient.ts';
import { parse, render } from './liquid.ts';
import type { Scope } from './names.ts';
import { plainText } from './pieces.ts';
import { reportFrom } from './places.ts';

interface Options {
  /** For text that a model wrote: markup that is malformed, or uses an unknown name, stays as typed. */
  lenient?: boolean;
}

export const MARKUP = /\{\{.*?\}\}|\{%.*?%\}/gs;

export const hasMarkup = (text: string) => /\{[{%]/.test(text);

/** The root names that a template reads from its scope. */
export function namesIn(template: string, { lenient }: Options = {}): string[] {
  if (!hasMarkup(template)) return [];
  try {
    return [...parse(lenient ? tame(template).source : template).names];
  } catch (error) {
    if (lenient && isFault(error)) return [];
    throw error;
  }
}

const prepare = (template: string, scope: Scope, { lenient }: Options) =>
  lenient ? tame(template, Object.keys(scope)) : { source: template, unknown: [] };

/** Nothing is escaped. `unknown` lists the markup that stayed as typed. */
export function renderPrompt(
  template: string,
  scope: Scope,
  options: Options = {},
): { text: string; unknown: string[] } {
  if (!hasMarkup(template)) return { text: template, unknown: [] };
  const { source, unknown } = prepare(template, scope, options);
  return { text: plainText(render(source, scope)), unknown: [...unknown] };
}

/** Renders every string within. One that is exactly one `{{ expression }}` gives the value, with its own type. */
export const renderValue = (json: Json, scope: Scope, options: Options = {}): Json =>
  mapTexts(json, (text) => (hasMarkup(text) ? valueOf(text, scope, options) : text));

function valueOf(template: string, scope: Scope, options: Options): Json {
  const { source } = prepare(template, scope, options);
  const pieces = render(source, scope);
  const text = plainText(pieces);
  const [piece] = pieces;
  if (!parse(source).isOneExpression || piece?.kind !== 'value' || typeof piece.value === 'string') return text;
  return text ? (JSON.parse(text) as Json) : null;
}

/** A value that opens the URL is taken as a URL. Any other is one component of it. */
export function renderUrl(template: string, scope: Scope): string {
  let url = '';
  for (const { kind, text } of render(template, scope)) {
    const isComponent = url.trim() && kind !== 'literal' && kind !== 'percent-encoded';
    url += isComponent ? percentEncoded(text) : text;
  }
  return url.trim();
}

/** Markdown in which every value is escaped for its place. */
export const renderReport = (template: string, scope: Scope): string => reportFrom(render(template, scope));

function conditionAsTemplate(condition: string): string {
  const expression = condition.trim().replace(/^\{\{-?(.*?)-?\}\}$/s, '$1');
  if (!expression.trim() || /\{[{%]|%\}/.test(expression)) {
    throw new Fault(`"${condition}" is not a condition. Write one expression, such as: items.size > 0`);
  }
  return `{% if ${expression} %}yes{% endif %}`;
}

/** By Liquid's rules: only false and nil are false. */
export const holds = (condition: string, scope: Scope): boolean =>
  render(conditionAsTemplate(condition), scope).length > 0;

export const namesInCondition = (condition: string): string[] => namesIn(conditionAsTemplate(condition));

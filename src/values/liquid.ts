import { analyzeSync, LiquidError, Output, ParseError, toValueSync, TypeGuards, Value, type Template } from 'liquidjs';
import { Fault, isFault, messageOf } from '../errors.ts';
import { boundedContext, engine } from './liquid-engine.ts';
import { createMemo } from './memo.ts';
import { unknownName, type Scope } from './names.ts';
import { Collector, type Piece } from './pieces.ts';

const MAX_CHARACTERS = 200_000;
const MAX_TAGS = 2000;

interface Parsed {
  templates: Template[];
  /** The root names that it reads from its scope. */
  names: string[];
  /** The names that it assigns. */
  locals: string[];
  isOneExpression: boolean;
}

const parsed = createMemo<Parsed>();

export function requireModestSize(source: string): void {
  if (source.length <= MAX_CHARACTERS && source.split(/\{[{%]/).length <= MAX_TAGS + 1) return;
  throw new Fault(
    'A template may hold 200,000 characters and 2,000 tags. Use a loop, and name long texts.',
    'too_large',
  );
}

export const parse = (source: string): Parsed =>
  parsed(source, () => {
    requireModestSize(source);
    try {
      const templates = engine().parse(source);
      for (const value of valuesIn(templates)) {
        requireOneExpression(value);
        exposeQuotedExpressions(value);
      }
      const { globals, locals } = analyzeSync(templates, { partials: false });
      const isOneExpression = templates.length === 1 && templates[0] instanceof Output;
      return { templates, names: Object.keys(globals), locals: Object.keys(locals), isOneExpression };
    } catch (error) {
      throw faultOf(error);
    }
  });

function* valuesIn(templates: Template[]): Generator<Value> {
  for (const template of templates) {
    for (const argument of template.arguments?.() ?? []) if (argument instanceof Value) yield argument;
    if (template.children) yield* valuesIn(toValueSync(template.children(false, true)));
  }
}

/** Liquid reads `a is b` as `a`, and `a >` as false, without a word. */
function requireOneExpression({ initial: { postfix } }: Value): void {
  const joints = postfix.filter((token) => TypeGuards.isOperatorToken(token) && token.operator !== 'not');
  const operands = postfix.filter((token) => !TypeGuards.isOperatorToken(token));
  const [first] = postfix;
  if (!first || operands.length === joints.length + 1) return;
  throw new ParseError(new Error('expected values joined by ==, !=, <, <=, >, >=, contains, "and" or "or"'), first);
}

/** `where_exp: "a", "a.score > least"` reads `least` from within a string. As a spare argument, analysis sees it. */
function exposeQuotedExpressions(value: Value): void {
  for (const { args } of value.filters.filter(({ name }) => name.endsWith('_exp'))) {
    const [item, expression] = args.map((arg) => (TypeGuards.isQuotedToken(arg) ? arg.content : undefined));
    if (!item || !expression) continue;
    const read = new Value(expression, engine()).initial.postfix.filter(TypeGuards.isPropertyAccessToken);
    args.push(...read.filter(({ props }) => props[0]?.getText() !== item));
  }
}

export function render(source: string, scope: Scope): Piece[] {
  const { templates, names } = parse(source);
  const unknown = names.find((name) => !Object.hasOwn(scope, name));
  if (unknown !== undefined) throw unknownName(unknown, scope);

  const collector = new Collector();
  try {
    toValueSync(engine().renderer.renderTemplates(templates, boundedContext(scope), collector));
  } catch (error) {
    throw faultOf(error);
  }
  return collector.pieces;
}

const PLAINER: [RegExp, string][] = [
  [/, line:\d+, col:\d+$/, ''],
  [
    /^memory alloc limit exceeded/,
    'its filters and captures make more than 10 million characters, or its ranges a million numbers',
  ],
  [/^undefined filter: raw$/, 'there is no raw filter; to admit Markdown, use "| markdown"'],
  [/^undefined filter:/, 'unknown filter'],
];

function faultOf(error: unknown): Fault {
  const cause = LiquidError.is(error) ? error.originalError : error;
  const place = LiquidError.is(error) ? `, line ${error.token.getPosition()[0]}` : '';
  const message = PLAINER.reduce((text, [from, to]) => text.replace(from, to), messageOf(error));
  return new Fault(`Template${place}: ${message.slice(0, 300)}.`, isFault(cause) ? cause.code : 'invalid');
}

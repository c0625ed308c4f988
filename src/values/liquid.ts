import {
  analyzeSync,
  Context,
  defaultOperators,
  filters,
  Liquid,
  LiquidError,
  Output,
  toValueSync,
  TypeGuards,
  Value,
  type Template,
} from 'liquidjs';
import { Fault, isFault, messageOf } from '../errors.ts';
import { createMemo } from './memo.ts';
import { unknownName, type Scope } from './names.ts';
import { CapturePieces, Collector, Pieces, Printed, printed, type Piece } from './pieces.ts';

const MAX_CHARACTERS = 200_000;
const MAX_TAGS = 2000;
const MAX_STEPS = 1_000_000;
/** Characters and list items that filters, ranges and captures may make in all. */
const MAX_WORK = 10_000_000;

function createEngine(): Liquid {
  const liquid = new Liquid({
    templates: {},
    strictFilters: true,
    memoryLimit: MAX_WORK,
    locale: 'en-US',
    timezoneOffset: 0,
    outputEscape: (value: unknown) => new Printed(value) as unknown as string,
    operators: { ...defaultOperators, contains: countedContains },
  });
  for (const tag of ['include', 'render', 'layout', 'block', 'tablerow']) delete liquid.tags[tag];
  delete liquid.filters.raw;
  liquid.registerTag('capture', CapturePieces);
  liquid.registerFilter('markdown', (value) => new Pieces([{ kind: 'markdown', text: printed(value) }]));
  // Authors escape by habit. Whatever is printed is escaped for its place, so these must not do it a second time.
  for (const name of ['escape', 'escape_once']) liquid.registerFilter(name, (value: unknown) => value);
  wrapFilter(liquid, 'url_encode', (text) => new Pieces([{ kind: 'percent-encoded', text: printed(text) }]));
  // A list pushed onto itself doubles at no cost, until something prints it.
  for (const name of ['push', 'unshift']) {
    wrapFilter(liquid, name, (list, context, [item]) => {
      if (Array.isArray(item)) context.memoryLimit.use(printed(item).length);
      return list;
    });
  }
  return liquid;
}

function wrapFilter(
  liquid: Liquid,
  name: string,
  after: (result: unknown, context: Context, args: unknown[]) => unknown,
) {
  const filter = filters[name];
  if (typeof filter !== 'function') throw new Error(`liquidjs has no filter ${name}`);
  liquid.registerFilter(name, function (value: unknown, ...args: unknown[]) {
    return after(toValueSync(filter.call(this, value, ...args)), this.context, args);
  });
}

/** Searching a long text or list counts as many steps. */
function countedContains(within: unknown, sought: unknown, context: Context): boolean {
  const length = typeof within === 'string' || Array.isArray(within) ? within.length : 0;
  for (let left = length; left > 1000; left -= 1000) context.renderLimit.check();
  return Boolean(defaultOperators.contains?.(within, sought, context));
}

let engine: Liquid | undefined;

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
      const templates = (engine ??= createEngine()).parse(source);
      exposeQuotedExpressions(templates, engine);
      const { globals, locals } = analyzeSync(templates, { partials: false });
      const isOneExpression = templates.length === 1 && templates[0] instanceof Output;
      return { templates, names: Object.keys(globals), locals: Object.keys(locals), isOneExpression };
    } catch (error) {
      throw faultOf(error);
    }
  });

/** `where_exp: "a", "a.score > least"` reads `least` from within a string. As a spare argument, analysis sees it. */
function exposeQuotedExpressions(templates: Template[], liquid: Liquid): void {
  for (const template of templates) {
    const used = [...(template.arguments?.() ?? [])].flatMap((value) => (value instanceof Value ? value.filters : []));
    for (const { args } of used.filter(({ name }) => name.endsWith('_exp'))) {
      const [item, expression] = args.map((arg) => (TypeGuards.isQuotedToken(arg) ? arg.content : undefined));
      if (!item || !expression) continue;
      const read = new Value(expression, liquid).initial.postfix.filter(TypeGuards.isPropertyAccessToken);
      args.push(...read.filter(({ props }) => props[0]?.getText() !== item));
    }
    if (template.children) exposeQuotedExpressions(toValueSync(template.children(false, true)), liquid);
  }
}

export function render(source: string, scope: Scope): Piece[] {
  const { templates, names } = parse(source);
  const unknown = names.find((name) => !Object.hasOwn(scope, name));
  if (unknown !== undefined) throw unknownName(unknown, scope);

  const liquid = (engine ??= createEngine());
  // A copy, as `increment` writes to it.
  const context = new Context({ ...scope }, liquid.options, { sync: true }, { liquid });
  // Liquid checks this limit before each tag and each turn of a loop. Its own reads the clock, which Workers freeze.
  let steps = 0;
  context.renderLimit.check = () => {
    if (++steps > MAX_STEPS) throw new Fault('it takes more than a million steps; loop over fewer items', 'too_large');
  };
  const collector = new Collector();
  try {
    toValueSync(liquid.renderer.renderTemplates(templates, context, collector));
  } catch (error) {
    throw faultOf(error);
  }
  return collector.pieces;
}

const PLAINER: [RegExp, string][] = [
  [/, line:\d+, col:\d+$/, ''],
  [/^memory alloc limit exceeded/, 'its filters, ranges and captures make more than 10 million characters or items'],
  [/^undefined filter: raw$/, 'there is no raw filter; to admit Markdown, use "| markdown"'],
  [/^undefined filter:/, 'unknown filter'],
];

function faultOf(error: unknown): Fault {
  const cause = LiquidError.is(error) ? error.originalError : error;
  const place = LiquidError.is(error) ? `, line ${error.token.getPosition()[0]}` : '';
  const message = PLAINER.reduce((text, [from, to]) => text.replace(from, to), messageOf(error));
  return new Fault(`Template${place}: ${message.slice(0, 300)}.`, isFault(cause) ? cause.code : 'invalid');
}

import { CaptureTag, Context, Liquid, toValueSync } from 'liquidjs';
import { Fault } from '../errors.ts';
import { datesInRunZone } from './liquid-dates.ts';
import { handlerOf } from './liquid-filters.ts';
import { exactOperators, keepNumbersExact } from './liquid-numbers.ts';
import type { Scope } from './names.ts';
import { Collector, Pieces, plainText, Printed, printed } from './pieces.ts';

const MAX_STEPS = 1_000_000;
/** Characters and list items that filters and captures may make in all. */
const MAX_WORK = 10_000_000;
/** A range is built whole before its loop starts, and a number takes far more memory than a character. */
const WORK_PER_NUMBER = 10;

const plain = (value: unknown) => (value instanceof Pieces ? value.valueOf() : value);

/** Liquid charges a range to `memoryLimit`. Filters and captures get a context in which their work is cheaper. */
const atTextRate = (context: Context): Context =>
  Object.assign(Object.create(context) as Context, {
    memoryLimit: {
      use: (count: number) => context.memoryLimit.use(count / WORK_PER_NUMBER),
      check: (count: number) => context.memoryLimit.check(count / WORK_PER_NUMBER),
    },
  });

/** Comparing or searching a long text or list counts as many steps. */
const counted =
  (operator: (...args: never[]) => unknown) =>
  (...args: unknown[]): boolean => {
    const operands = args.map(plain);
    const [first] = operands;
    const length = typeof first === 'string' || Array.isArray(first) ? first.length : 0;
    for (let left = length; left > 1000; left -= 1000) (args.at(-1) as Context).renderLimit.check();
    return operator(...(operands as never[])) as boolean;
  };

function adaptFilters(liquid: Liquid): void {
  delete liquid.filters.raw;
  for (const name of Object.keys(liquid.filters)) {
    const handler = handlerOf(liquid, name);
    liquid.registerFilter(name, function (value: unknown, ...args: unknown[]) {
      const context = atTextRate(this.context);
      // A list pushed onto itself doubles at no cost, until something prints it.
      if (['push', 'unshift'].includes(name) && Array.isArray(args[0]))
        context.memoryLimit.use(printed(args[0]).length);
      const result: unknown = toValueSync(handler.call({ ...this, context }, plain(value), ...args.map(plain)));
      return name === 'url_encode' ? new Pieces([{ kind: 'percent-encoded', text: printed(result) }]) : result;
    });
  }
  liquid.registerFilter('markdown', (value) => new Pieces([{ kind: 'markdown', text: printed(value) }]));
  // Authors escape by habit. What is printed is escaped for its place, so these must not do it a second time.
  for (const name of ['escape', 'escape_once']) liquid.registerFilter(name, (value: unknown) => value);
}

/** Liquid's own `capture` keeps a string, which would be escaped again when printed. */
class Capture extends CaptureTag {
  override *render(context: Context): Generator<unknown, void, string> {
    const collector = new Collector();
    yield this.liquid.renderer.renderTemplates(this.templates, context, collector);
    const text = plainText(collector.pieces);
    atTextRate(context).memoryLimit.use(text.length + collector.pieces.length);
    Object.assign(context.bottom(), { [this.variable]: new Pieces(collector.pieces, text) });
  }
}

function createEngine(): Liquid {
  const liquid = new Liquid({
    templates: {},
    strictFilters: true,
    memoryLimit: MAX_WORK / WORK_PER_NUMBER,
    locale: 'en-US',
    timezoneOffset: 0,
    outputEscape: (value: unknown) => new Printed(value) as unknown as string,
    operators: Object.fromEntries(Object.entries(exactOperators).map(([name, test]) => [name, counted(test)])),
  });
  for (const tag of ['include', 'render', 'layout', 'block', 'tablerow']) delete liquid.tags[tag];
  liquid.registerTag('capture', Capture);
  keepNumbersExact(liquid);
  datesInRunZone(liquid);
  adaptFilters(liquid);
  return liquid;
}

let shared: Liquid | undefined;

/** Liquid with no way to files or past escaping. */
export const engine = (): Liquid => (shared ??= createEngine());

export function boundedContext(scope: Scope): Context {
  const liquid = engine();
  // A copy, as `increment` writes to it.
  const context = new Context({ ...scope }, liquid.options, { sync: true }, { liquid });
  // Liquid checks this limit before each tag and each turn of a loop. Its own reads the clock, which Workers freeze.
  let steps = 0;
  context.renderLimit.check = () => {
    if (++steps > MAX_STEPS) throw new Fault('it takes more than a million steps; loop over fewer items', 'too_large');
  };
  return context;
}

import * as z from 'zod';
import { describeIssues, Fault, messageOf } from '../errors.ts';

const dollars = z.number().min(0);

const Price = z.strictObject({
  id: z.string(),
  /** US dollars per million tokens. */
  input: dollars,
  output: dollars,
  cacheRead: dollars,
  /** Past this many prompt tokens, every price is multiplied by `factor`. */
  long: z.strictObject({ above: z.number(), factor: z.number().min(1) }).optional(),
});

export type Price = z.infer<typeof Price>;
/** By alias. */
export type Models = Record<string, Price>;

export const MODELS: Models = {
  fable: { id: 'claude-fable-5-2', input: 8, output: 40, cacheRead: 0.2 },
  opus: { id: 'claude-opus-5-6', input: 4, output: 20, cacheRead: 0.2 },
  sonnet: { id: 'claude-sonnet-5-6', input: 2, output: 10, cacheRead: 0.1 },
  haiku: { id: 'claude-haiku-5-5', input: 0.1, output: 0.5, cacheRead: 0.01, long: { above: 100_000, factor: 5 } },
};

export const ROOT_MODEL = 'sonnet';

/** The table with `EDAHA_MODELS` laid over it: JSON such as `{"sonnet": {"input": 1.5}}`. */
export function modelsWith(setting: string | undefined): Models {
  if (!setting) return MODELS;
  try {
    const changes = z.record(z.string(), Price.partial()).parse(JSON.parse(setting));
    const changed = Object.entries(changes).map(([alias, change]) => [alias, { ...MODELS[alias], ...change }]);
    return { ...MODELS, ...z.record(z.string(), Price).parse(Object.fromEntries(changed)) };
  } catch (error) {
    const cause = error instanceof z.ZodError ? describeIssues(error) : messageOf(error);
    throw new Fault(`EDAHA_MODELS must be JSON of the form {alias: {id, input, output, cacheRead}}: ${cause}`);
  }
}

/** The row for an alias or an id that the table lists. */
export const listedModel = (models: Models, name: string): Price | undefined =>
  Object.hasOwn(models, name) ? models[name] : Object.values(models).find(({ id }) => id === name);

/** A `claude-…` id that the table lacks is priced as its dearest row, so that a budget errs on the safe side. */
export function modelFor(models: Models, name: string): Price {
  const listed = listedModel(models, name);
  if (listed) return listed;
  if (!name.startsWith('claude-')) {
    throw new Fault(`Unknown model "${name}". Use ${Object.keys(models).join(', ')} or a full id.`);
  }
  return { ...Object.values(models).reduce((a, b) => (b.output > a.output ? b : a)), id: name };
}

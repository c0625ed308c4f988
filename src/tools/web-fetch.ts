import pLimit from 'p-limit';
import { Fault, isFault } from '../errors.ts';
import { fetchDocument } from '../fetch/document.ts';
import { addressOf, failureOf } from '../fetch/faults.ts';
import type { Document } from '../fetch/read.ts';
import { withoutQueries } from '../format.ts';
import type { Json } from '../json.ts';
import { type ArgumentsOf, CALLS } from '../library/calls.ts';
import type { CallContext, Produced, Tool } from '../step/call.ts';
import type { StepContext } from '../step/context.ts';
import { replacedBy } from '../step/gaps.ts';
import { chosenBy, unseenVerbatimBy } from '../step/seen.ts';
import { headOf } from '../values/preview.ts';
import { renderUrl } from '../values/template.ts';
import { webFor } from './confined.ts';
import { itemHashOf, itemsOf } from './each.ts';

type Args = ArgumentsOf<'WebFetch'>;

/** A fetch that gave something, something old and the reason why, or only the reason. */
type Fetched = { url: string; kind?: Document['kind']; value?: Json; problem?: string; isRefused?: true };

const AT_ONCE = 6;
const NOTED = 20;
/** What does not fit is left out, so that a long list keeps what it has and stays within memory. */
const MOST_CHARACTERS = 20_000_000;
/** No fetch starts later in a step than this, so that the step can record those that it made. */
const LATEST_START_MS = 12 * 60_000;

function ageOf(ms: number): string {
  const minutes = Math.max(1, Math.round(ms / 60_000));
  const [amount, unit] =
    minutes < 120 ? [minutes, 'minute'] : minutes < 2880 ? [minutes / 60, 'hour'] : [minutes / 1440, 'day'];
  return new Intl.NumberFormat('en', { style: 'unit', unit, unitDisplay: 'long' }).format(Math.round(amount));
}

async function fetchOne(step: StepContext, url: string, expect: Args['expect']): Promise<Fetched> {
  const { env, signal, inTurn, later } = step;
  if (Date.now() - step.startedAt > LATEST_START_MS)
    return { url, problem: failureOf(url, 'its step ran out of time.') };
  try {
    // A rehearsal's web is made of samples, so no host is reached.
    const allowHosts = step.job.options.rehearsal && env.WEB ? URL.parse(url)?.host : env.EDAHA_ALLOW_HOSTS;
    const options = { fetcher: webFor(step), allowHosts, bucket: env.BUCKET };
    const { kind, value, stale } = await fetchDocument(url, { ...options, signal, inTurn, later, expect });
    if (!stale) return { url, kind, value };
    return {
      url,
      kind,
      value,
      problem: `${stale.cause.replace(/\.$/, '')}. Its last good copy, ${ageOf(Date.now() - stale.savedAt)} old, was used.`,
    };
  } catch (error) {
    if (!isFault(error) || signal.aborted) throw error;
    return { url, problem: error.message };
  }
}

/** Among feeds, anything but a list is a feed's error page, which must not pass for one more item. */
function withoutStrays(fetched: Fetched[]): Fetched[] {
  if (!fetched.some(({ kind }) => kind === 'feed')) return fetched;
  const cause = 'it is not a feed, as others in the list are. If it is meant to be a page, fetch it on its own';
  return fetched.map((one) =>
    one.kind && !Array.isArray(one.value) ? { url: one.url, problem: failureOf(one.url, cause) } : one,
  );
}

async function fetchAll(step: StepContext, urls: string[], expect: Args['expect']): Promise<Fetched[]> {
  const allowed = await step.link.run.allowFetches(step.link.claim, urls.length);
  let room = MOST_CHARACTERS;
  const fetched = await pLimit(AT_ONCE).map(urls, async (url, at): Promise<Fetched> => {
    if (at >= allowed)
      return { url, problem: failureOf(url, 'the run has met its limit on fetches.'), isRefused: true };
    const one = room < 0 ? undefined : await fetchOne(step, url, expect);
    if (one?.value !== undefined) room -= JSON.stringify(one.value).length;
    return one && room >= 0
      ? one
      : { url, problem: failureOf(url, `one call holds at most ${MOST_CHARACTERS} characters.`) };
  });
  return withoutStrays(fetched);
}

/** Fetched text can tell an agent to put secrets in a URL. One that never asked for the tool cannot obey. */
async function requireSeen(step: StepContext, urls: string[]): Promise<void> {
  const [unseen] = await unseenVerbatimBy(step, urls);
  if (unseen !== undefined)
    throw new Fault(
      `You may fetch only URLs that your prompt or results hold, verbatim, and ${addressOf(unseen)} is not one.`,
    );
}

async function run({ url, each, expect }: Args, call: CallContext): Promise<Produced> {
  const { step, scope } = call;
  const items = each === undefined ? undefined : itemsOf(each, scope);
  const urls = items?.map((item) => renderUrl(url, { ...scope, item })) ?? [renderUrl(url, scope)];
  const { agent } = step.frame;
  if (agent.toolsByOmission && !agent.steps) await requireSeen(step, urls);
  const fetched = await fetchAll(step, urls, expect);
  const got = fetched.filter(({ value }) => value !== undefined);
  const failed = fetched.flatMap(({ url: key, problem: text, isRefused: final }, at) =>
    text === undefined ? [] : [{ key, text, final, item: items && itemHashOf(items[at]!) }],
  );
  // One page of many that a model tried is no loss. What a file, a step or the person asked for is.
  const chosen = new Set(
    call.lenient
      ? await chosenBy(
          step,
          failed.map(({ key }) => key),
        )
      : [],
  );
  const { gaps = [], noted = [] } = Object.groupBy(failed, ({ key, final }) =>
    chosen.has(key) && !final ? 'noted' : 'gaps',
  );
  const about = {
    ...(gaps.length > 0 && { gaps }),
    ...(noted.length > 0 && { notes: noted.slice(0, NOTED).map(({ text }) => withoutQueries(text)) }),
  };
  const problems = headOf(failed.map(({ text }) => text).join(' '), 1500);
  if (!got.length && urls.length) return { error: problems, ...about };
  const done = fetched.flatMap(({ problem }, at) =>
    items && call.replaces && problem === undefined ? itemHashOf(items[at]!) : [],
  );
  return {
    value: each === undefined ? got[0]!.value : got.flatMap(({ value }) => value ?? []),
    sources: got.map((one) => one.url),
    mends: [...got.map((one) => one.url), ...replacedBy(step.journal, call.id, 'WebFetch', call.replaces, done)],
    ...about,
    ...(problems && { note: problems }),
  };
}

export const webFetchTool: Tool<Args> = {
  description: `Fetches a URL. A feed becomes items {title, description, link, source, published, language}, JSON a \
value, a page Markdown. With each, url is a template and the lists are joined.`,
  schema: CALLS.WebFetch,
  names: ['each'],
  templates: ['url'],
  run,
};

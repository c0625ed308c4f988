// Finding what a message refers to, and doing what it asks.
import { outboxNamed } from '../delivery/outbox.ts';
import type { Env } from '../env.ts';
import { hasCode, isFault } from '../errors.ts';
import { definitionOf, withSlash } from '../library/reach.ts';
import { deployed } from '../run/deployed.ts';
import { runNamed, runWithId } from '../run/run.ts';
import { runIdOf, startRun } from '../run/start.ts';
import { runnable } from '../step/child.ts';
import { fillInput, inputFromItem } from '../values/fields.ts';
import { headOf } from '../values/preview.ts';
import type { Incoming, Letter } from './channel.ts';
import type { Conversation, Intent } from './intent.ts';
import { listIn } from './settings.ts';

/** A message as the inbox took it in. */
export interface Arrival {
  key: string;
  at: number;
  said: Incoming;
  site: string | undefined;
}

/** By their names in the library, where a skill has a slash. */
export function openAgents(env: Env): string[] {
  const { library } = deployed(env);
  return listIn(env.EDAHA_CHAT_AGENTS).map((name) => withSlash(library, name));
}

/** Undefined unless the run came from this very chat. */
export async function conversationOf(env: Env, id: string | undefined, { said: { from, under }, at }: Arrival) {
  if (id === undefined) return undefined;
  try {
    const run = await runWithId(env, id).summary();
    const known = await outboxNamed(env, id).conversation(at, under);
    if (known?.asker.channel !== from.channel || known.asker.to !== from.to) return undefined;
    return { run, isAsker: known.asker.person === from.person, shown: known.question } satisfies Conversation;
  } catch (error) {
    if (hasCode(error, 'not_found')) return undefined;
    throw error;
  }
}

const answer = (env: Env, { key, said, site }: Arrival, run: string | null, letter: Letter | null) =>
  outboxNamed(env, run ?? `notice ${key}`).answer({ address: said.from, event: key, site }, run, letter);

export const notify = (env: Env, arrival: Arrival, text: string) =>
  answer(env, arrival, null, { kind: 'notice', text });

function help(env: Env): string {
  const agents = openAgents(env).map((name) => {
    const about = headOf(definitionOf(deployed(env).library, name)?.description ?? 'There is no such agent.', 120);
    return `• ${name.replace(/^\//, '')}: ${about}`;
  });
  if (!agents.length) return 'No agent is open to chat. The owner lists them in EDAHA_CHAT_AGENTS.';
  const others = 'For your latest run here, send /edaha reply and your words, or /edaha cancel.';
  return ['Send /edaha, then one of these agents, then its task.', ...agents, others].join('\n');
}

async function start(env: Env, arrival: Arrival, { agent, text, input: given }: Extract<Intent, { kind: 'start' }>) {
  const fields = runnable(deployed(env).library, agent).input;
  // An agent that cannot do without one input gets the words as that.
  const needed = Object.fromEntries(Object.entries(fields).filter(([, schema]) => schema.default === undefined));
  const input = given ?? (text ? inputFromItem(needed, text) : {});
  fillInput(fields, input);

  const key = `chat ${arrival.key}`;
  const run = runIdOf(key);
  const { channel, to, person } = arrival.said.from;
  await answer(env, arrival, run, { kind: 'receipt', run, text: `Started ${agent.replace(/^\//, '')} (run ${run}).` });
  try {
    await startRun(env, { agent, prompt: text, input, origin: { channel, to, person } }, key);
  } catch (error) {
    // A conflict is with the run that an earlier event of this id started, and the outbox is that run's.
    if (isFault(error) && error.code !== 'conflict') await outboxNamed(env, run).erase();
    throw error;
  }
  return run;
}

async function steer(env: Env, arrival: Arrival, intent: Extract<Intent, { run: string }>) {
  const { awaitsReceipt, choice } = arrival.said;
  const text = intent.kind === 'cancel' ? 'Stopping.' : `Got it: ${headOf(intent.text, 200)}`;
  const receipt = awaitsReceipt || choice ? ({ kind: 'receipt', run: intent.run, text } as const) : null;
  const run = runNamed(env, intent.run);
  if (intent.kind === 'continue') {
    await answer(env, arrival, intent.run, null);
    // Before the receipt, as the run may refuse it.
    if ((await run.summary()).round === intent.round) await run.addMessage(intent.text, true);
  }
  await answer(env, arrival, intent.run, receipt);
  if (intent.kind === 'cancel') await run.cancel();
  if (intent.kind === 'answer') await run.answer(intent.question, intent.text);
  return intent.run;
}

/** Gives the run that it touched. It may be repeated. The outbox learns the address first, as a run can end at once. */
export async function act(env: Env, arrival: Arrival, intent: Intent): Promise<string | undefined> {
  if (intent.kind === 'help') await notify(env, arrival, help(env));
  if (intent.kind === 'help' || intent.kind === 'nothing') return undefined;
  const run = await (intent.kind === 'start' ? start(env, arrival, intent) : steer(env, arrival, intent));
  await outboxNamed(env, run).watch();
  return run;
}

// Plays the person in one trial, until the conversation is over.
import type { Client } from '../../client/index.ts';
import { hasCode } from '../../errors.ts';
import type { Json } from '../../json.ts';
import { isAmong } from '../../library/grants.ts';
import { hasEnded, type Question, type RunView } from '../../tree/views.ts';
import type { Case } from '../cases/schema.ts';
import { hasText } from './checks.ts';

/** What the agents said at one point, and the person's response. It is saved before it is sent. */
export interface Exchange {
  /** A question's id, or the round that ended. */
  at: string;
  kind: Question['kind'];
  heard: Json;
  /** Null when the person has no more to say. */
  said: string | null;
}

export interface Conversation {
  run: RunView;
  exchanges: Exchange[];
  /** What the person took between the end of a round and the next message. */
  idleMs: number;
}

const WAIT_SECONDS = 50;

function responseTo({ kind, text, default: fallback }: Question, { answers = {}, approve = false }: Case): string {
  if (kind === 'approval')
    return (Array.isArray(approve) ? isAmong(text.split(' ', 1)[0]!, approve) : approve) ? 'yes' : 'no';
  const given = Object.entries(answers).find(([words]) => hasText(text, words))?.[1];
  return given ?? (fallback || 'I do not know. Use your own judgement.');
}

/** The question closed first, as when the run ended. */
function unlessClosed(error: unknown): void {
  if (!hasCode(error, 'conflict')) throw error;
}

export const repliesIn = (exchanges: Exchange[]): Json[] =>
  exchanges.filter(({ kind }) => kind === 'message').map(({ heard }) => heard);

/** `earlier` and `save` let another process take the conversation up where this one stopped. */
export async function converse(
  client: Client,
  id: string,
  script: Case,
  earlier: Exchange[],
  save: (exchange: Exchange) => void,
): Promise<Conversation> {
  const exchanges = [...earlier];
  let idleMs = 0;
  const nextTurn = () => script.turns[repliesIn(exchanges).length + 1] ?? null;
  function settle(exchange: Exchange): string | null {
    const known = exchanges.find(({ at }) => at === exchange.at);
    if (known) return known.said;
    save(exchange);
    exchanges.push(exchange);
    return exchange.said;
  }

  for (;;) {
    const run = await client.run(id, { wait: WAIT_SECONDS, nodes: false });
    if (hasEnded(run.status)) {
      if (run.status === 'failed' || run.status === 'cancelled') break;
      const since = Date.now();
      const { answer } = await client.node(id, 'root');
      if (answer === null) break;
      const said = settle({ at: `round ${run.round}`, kind: 'message', heard: answer, said: nextTurn() });
      if (said === null) break;
      idleMs += Date.now() - since;
      await client.message(id, said);
    }
    for (const question of run.questions) {
      const { id: at, kind, text: heard } = question;
      const said = settle({ at, kind, heard, said: kind === 'message' ? nextTurn() : responseTo(question, script) });
      await (said === null ? client.cancel(id) : client.answer(id, at, said).catch(unlessClosed));
    }
  }
  return { run: await client.run(id), exchanges, idleMs };
}

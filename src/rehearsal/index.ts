import type { MessageCreateParams } from '@anthropic-ai/sdk/resources/messages';
import { json } from 'node:stream/consumers';
import { readRequest } from './request.ts';
import { nextMove } from './stand-in.ts';
import { usageOf } from './usage.ts';
import { sampleWeb } from './web.ts';
import { listen, replyOf, sendJson, sendMessage, tokensIn } from './wire.ts';

export interface Rehearsal {
  /** Settings that aim a local Worker at the stand-in model. */
  vars: Record<string, string>;
  /** Answers fetches with samples. */
  web: (request: Request) => Promise<Response>;
  close: () => Promise<void>;
}

/** A stand-in for the model and the web, which needs no key and never touches the network. */
export async function startRehearsal(agentsFolder: string): Promise<Rehearsal> {
  const web = sampleWeb(agentsFolder);
  const { url, close } = await listen(async (incoming, response) => {
    const body = (await json(incoming)) as MessageCreateParams;
    if (incoming.url?.includes('count_tokens')) return sendJson(response, 200, { input_tokens: tokensIn(body) });
    const content = nextMove(readRequest(body));
    sendMessage(response, replyOf(body.model, content, usageOf(body, content)), body.stream);
  });
  return { vars: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: 'rehearsal', EDAHA_REHEARSAL: '1' }, web, close };
}

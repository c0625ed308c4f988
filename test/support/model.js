import { text } from 'node:stream/consumers';
import { readRequest } from '../../src/rehearsal/request.ts';
import {
  event,
  eventsOf,
  listen,
  newId,
  openStream,
  replyOf,
  sendJson,
  sendMessage,
  tokensIn,
} from '../../src/rehearsal/wire.ts';
import { play, toReply } from './replies.js';
import { rejectionOf } from './rules.js';
import { signed } from './signatures.js';

const ERROR_TYPES = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  504: 'timeout_error',
  529: 'overloaded_error',
};

function sendError(response, { status, message, headers, code }) {
  const error = { type: ERROR_TYPES[status] ?? 'api_error', message, details: code && { error_code: code } };
  sendJson(response, status, { type: 'error', error, request_id: newId('req') }, headers);
}

function send(response, body, { http, blocks, stop, usage, breaks, errorType }) {
  if (http) return sendError(response, http);
  const withIds = blocks.map((block) =>
    block.type === 'tool_use' && !block.id ? { ...block, id: newId('toolu') } : block,
  );
  const counted = {
    input_tokens: tokensIn([body.system, body.tools, body.messages]),
    output_tokens: Math.min(tokensIn(blocks), body.max_tokens),
  };
  const message = replyOf(body.model, signed(body, withIds, stop), { ...counted, ...usage }, stop);
  if (!breaks) return sendMessage(response, message, body.stream);

  openStream(response).write(eventsOf(message).slice(0, -2).join(''), () => {
    if (breaks === 'cut') response.destroy();
    if (breaks === 'error') response.end(event('error', { error: { type: errorType, message: 'Scripted error' } }));
  });
}

/**
 * A strict Messages API on loopback that answers from a script.
 *
 * A script is a function of the request (see `ModelRequest`; it also has `agent`, `headers`, `at`, `hungUp` and the
 * promise `closed`), or an object with such a function or a fixed reply for each agent. Returning nothing is a surprise.
 */
export async function startModel({ script, agentOf = () => undefined } = {}) {
  const requests = [];
  const problems = [];

  function refuse(response, status, message) {
    problems.push(message);
    sendError(response, { status, message });
  }

  const server = await listen(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const route = `${method} ${url.split('?')[0]}`;
    if (!/^POST \/v1\/messages(\/count_tokens)?$/.test(route)) return refuse(response, 404, `${method} ${url}`);
    const sent = await text(incoming);
    const body = JSON.parse(sent);
    if (route.endsWith('count_tokens')) {
      const rejection =
        'max_tokens' in body
          ? { status: 400, message: 'max_tokens: Extra inputs are not permitted' }
          : rejectionOf(headers, { ...body, max_tokens: 1 });
      if (rejection) return refuse(response, rejection.status, rejection.message);
      return sendJson(response, 200, { input_tokens: tokensIn([body.system, body.tools, body.messages]) });
    }
    try {
      const rejection = rejectionOf(headers, body);
      if (rejection) return refuse(response, rejection.status, rejection.message);

      const request = { ...readRequest(body), text: sent, headers, at: Date.now(), hungUp: false };
      let answer;
      request.agent =
        request.tools.includes('web_search') && request.tools.length === 1 ? 'edaha:search' : agentOf(request);
      request.closed = new Promise((resolve) => {
        response.on('close', () => {
          request.hungUp = !response.writableEnded && answer?.breaks !== 'cut';
          resolve();
        });
      });
      requests.push(request);

      const scripted = await play(script?.constructor === Object ? script[request.agent] : script, request);
      if (scripted === undefined) {
        const said = request.results.map(({ text }) => text).join('\n') || request.latest;
        return refuse(
          response,
          400,
          `Surprise call from ${request.agent}, turn ${request.turn}: ${said.slice(0, 600)}`,
        );
      }
      answer = toReply(scripted);
      if (answer.blocks.some(({ type }) => type === 'server_tool_use') && !request.tools.includes('web_search'))
        throw new Error('The API searches only when its search tool is among the tools.');
      send(response, body, answer);
    } catch (error) {
      refuse(response, 400, `The script threw: ${error.stack}`);
    }
  });

  return {
    ...server,
    /** Every accepted request since the last `verify`, in order of arrival. */
    requests,
    requestsOf: (agent) => requests.filter((request) => request.agent === agent),
    script: (next) => {
      script = next;
    },
    /** Forgets the requests so far, and throws if any was rejected or unexpected. */
    verify() {
      requests.length = 0;
      const found = new Set(problems.splice(0));
      if (found.size > 0) throw new Error(`The model refused:\n${[...found].join('\n')}`);
    },
  };
}

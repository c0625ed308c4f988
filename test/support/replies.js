// What a script may return: a string (text), a plain object (a JSON answer), one of these, or a list of them.
import { callBlock, searchBlocks, textBlock } from '../../src/rehearsal/wire.ts';

class Reply {
  constructor(fields) {
    Object.assign(this, { blocks: [] }, fields);
  }
}

/** Whatever a script returned, as `{blocks, stop?, usage?, http?, breaks?}`. */
export function toReply(value) {
  if (value instanceof Reply) return value;
  if (!Array.isArray(value)) return raw(textBlock(typeof value === 'string' ? value : JSON.stringify(value)));
  const parts = value.map(toReply);
  return new Reply(Object.assign({}, ...parts, { blocks: parts.flatMap((part) => part.blocks) }));
}

/** Content blocks, sent as they are. */
export const raw = (...blocks) => new Reply({ blocks });

/** A tool call. It gets its id when it is sent, so one can serve many nodes. */
export const call = (name, input = {}) => raw({ ...callBlock(name, input), id: undefined });

/** A server-side web search that found `sources`, each `{title, url}`. */
export const search = (query, sources) => raw(...searchBlocks(query, sources));

/** Content with a stop reason or usage of your own: `reply('Half a sen', {stop: 'max_tokens'})`. */
export const reply = (content, { stop, usage }) => new Reply({ blocks: toReply(content).blocks, stop, usage });

/** `httpError(429, {headers: {'retry-after': '1'}})`. `code` is the API's `error_code`. */
export const httpError = (status, { message = `Scripted ${status}`, headers, code } = {}) =>
  new Reply({ http: { status, message, headers, code } });

/** The stream begins, then carries an error event in place of its ending. */
export const streamError = (type = 'overloaded_error') => new Reply({ breaks: 'error', errorType: type });

/** The stream begins, then the connection drops. */
export const cut = () => new Reply({ breaks: 'cut' });

/** The stream begins, then goes silent until the client hangs up. */
export const stall = () => new Reply({ breaks: 'stall' });

/** Plays a script or gives a fixed reply. */
export const play = (script, request) => (typeof script === 'function' ? script(request) : script);

/** One reply or script for each turn of a conversation. A turn past the last is a surprise. */
export const turns =
  (...scripts) =>
  (request) =>
    play(scripts[request.turn - 1], request);

/** One reply or script for each request, in order of arrival; the last repeats. For faults followed by recovery. */
export function inOrder(...scripts) {
  return (request) => play(scripts.length > 1 ? scripts.shift() : scripts[0], request);
}

// A thinking block's signature binds all that came before it, and the rest of its own reply. Nothing is remembered,
// so a conversation may move from one server to another.
import { createHash, hash } from 'node:crypto';
import { blocksOf } from '../../src/rehearsal/request.ts';

const UNBOUND = new Set(['cache_control', 'caller', 'signature']);

const canonical = (value) =>
  JSON.stringify(JSON.parse(JSON.stringify(value)), (_key, inner) =>
    inner?.constructor === Object
      ? Object.fromEntries(
          Object.entries(inner)
            .filter(([key, field]) => field !== null && !UNBOUND.has(key))
            .toSorted(([a], [b]) => (a < b ? -1 : 1)),
        )
      : inner,
  );

/** Each thinking block of a conversation, where it is, and the two digests that its signature should hold. */
function* bindings({ system, tools = [] }, messages) {
  const prefix = createHash('sha256').update(canonical([blocksOf(system), tools]));
  for (const [index, { role, content }] of messages.entries()) {
    // The API returns empty text blocks and refuses them back, so a client has to drop them.
    const blocks = blocksOf(content).filter((block) => block.text !== '');
    for (const [position, block] of blocks.entries()) {
      if (block.type === 'thinking') {
        const next = blocks.findIndex((later, at) => at > position && later.type === 'thinking');
        const reply = hash('sha256', canonical(blocks.slice(position, next < 0 ? undefined : next)));
        const path = `messages.${index}.content.${position}`;
        yield { block, path, before: prefix.copy().digest('hex').slice(0, 16), reply: reply.slice(0, 16) };
      }
      prefix.update(role + canonical(block));
    }
  }
}

/** A reply's content, led by a thinking block, with every thinking block signed. */
export function signed(body, blocks, stop) {
  const thinks = body.thinking?.type === 'disabled' || blocks[0]?.type === 'thinking';
  const content = (thinks ? blocks : [{ type: 'thinking', thinking: '' }, ...blocks]).map((block) => ({ ...block }));
  for (const { block, before, reply } of bindings(body, [...body.messages, { role: 'assistant', content }])) {
    if (content.includes(block)) block.signature = [before, reply, stop ?? 'ended'].join('.');
  }
  return content;
}

export const wasPaused = (message) =>
  blocksOf(message.content)
    .findLast((block) => block.type === 'thinking')
    ?.signature?.endsWith('.pause_turn') ?? false;

export function* signatureProblems(body) {
  for (const { block, path, before, reply } of bindings(body, body.messages)) {
    const [signedBefore, signedReply] = String(block.signature).split('.');
    if (signedReply !== reply) {
      yield `${path}: Invalid \`signature\` in \`thinking\` block: the assistant's blocks must be sent back unchanged`;
    } else if (signedBefore !== before) {
      yield `${path}: this \`thinking\` block is bound to a different \`system\`, \`tools\` or earlier messages`;
    }
  }
}

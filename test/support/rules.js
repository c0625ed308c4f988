// What the Messages API refuses. Each rule yields the messages of its 400s.
import { blocksOf } from '../../src/rehearsal/request.ts';
import { signatureProblems, wasPaused } from './signatures.js';

const words = (text) => new Set(text.split(/\s+/));

const MODELS = words(`claude-fable-5-2 claude-fable-5-1 claude-fable-5 claude-opus-5-6 claude-opus-5-5
  claude-opus-5 claude-opus-4-8 claude-opus-4-7 claude-opus-4-6 claude-opus-4-5 claude-opus-4-5-20251101
  claude-sonnet-5-6 claude-sonnet-5-5 claude-sonnet-5 claude-sonnet-4-6 claude-haiku-5-5 claude-haiku-4-5
  claude-haiku-4-5-20251001`);
const PARAMETERS = words(`model max_tokens messages cache_control container diagnostics inference_geo metadata
  output_config service_tier speed stop_sequences stream system thinking tool_choice tools`);
const EFFORTS = words('low medium high xhigh max');
const SERVER_TOOLS = words(`web_search_20260318 web_fetch_20260318 tool_search_tool_bm25_20251119
  tool_search_tool_regex_20251119`);
const KEYWORDS = words(`type properties required additionalProperties items minItems enum const anyOf allOf $ref $defs
  definitions description title default format pattern`);
const FORMATS = words('date-time time date duration email hostname uri ipv4 ipv6 uuid');
const IMAGE_TYPES = words('image/jpeg image/png image/gif image/webp');

function* parameters(body) {
  const { model, max_tokens, thinking, tool_choice, output_config } = body;
  for (const key of Object.keys(body)) if (!PARAMETERS.has(key)) yield `${key}: Extra inputs are not permitted`;
  if (!(Number.isInteger(max_tokens) && max_tokens >= 1 && max_tokens <= 128_000)) {
    yield 'max_tokens: must be an integer from 1 to 128000';
  }
  if (thinking && 'budget_tokens' in thinking) yield 'thinking.budget_tokens: Extra inputs are not permitted';
  if (output_config?.effort && !EFFORTS.has(output_config.effort)) yield 'output_config.effort: unknown level';
  if (model.includes('haiku')) return;
  if (thinking && thinking.type !== 'adaptive') yield `thinking.type: "${thinking.type}" is not supported by ${model}`;
  if (['any', 'tool'].includes(tool_choice?.type)) yield `tool_choice: forced tool use is not supported by ${model}`;
}

function* tools({ tools = [] }) {
  const names = new Set();
  for (const [index, { type = 'custom', name = '', input_schema }] of tools.entries()) {
    if (!/^[\w-]{1,128}$/.test(name)) yield `tools.${index}.name: String should match pattern '^[a-zA-Z0-9_-]{1,128}$'`;
    if (names.has(name)) yield `tools: Tool names must be unique: ${name}`;
    names.add(name);
    if (type !== 'custom') {
      if (!SERVER_TOOLS.has(type)) yield `tools.${index}.type: unknown tool type "${type}"`;
    } else if (input_schema?.type !== 'object') {
      yield `tools.${index}.input_schema.type: Input should be 'object'`;
    } else if (input_schema.oneOf || input_schema.allOf || input_schema.anyOf) {
      yield `tools.${index}.input_schema: does not support oneOf, allOf, or anyOf at the top level`;
    }
  }
}

function* subschemas(schema, path) {
  yield [schema, path];
  if (schema.items) yield* subschemas(schema.items, `${path}.items`);
  for (const keyword of ['properties', '$defs', 'definitions', 'anyOf', 'allOf']) {
    for (const [key, inner] of Object.entries(schema[keyword] ?? {})) {
      yield* subschemas(inner, `${path}.${keyword}.${key}`);
    }
  }
}

function recurses(root, schema = root, trail = ['#']) {
  return subschemas(schema, '').some(([{ $ref }]) => {
    if (!$ref?.startsWith('#')) return false;
    const steps = $ref.split('/').slice(1);
    const target = steps.reduce((at, key) => at?.[key], root);
    return trail.includes($ref) || recurses(root, target ?? {}, [...trail, $ref]);
  });
}

function* schemas({ tools = [], output_config }) {
  const roots = tools.flatMap((tool, index) => (tool.strict ? [[tool.input_schema, `tools.${index}`]] : []));
  if (roots.length > 20) yield 'tools: at most 20 tools may be strict';
  if (output_config?.format) roots.push([output_config.format.schema, 'output_config.format.schema']);

  let optional = 0;
  let unions = 0;
  for (const [root, rootPath] of roots) {
    if (recurses(root)) yield `${rootPath}: recursive schemas are not supported`;
    for (const [schema, path] of subschemas(root, rootPath)) {
      if (typeof schema !== 'object') {
        yield `${path}: a schema must be an object`;
        continue;
      }
      const { type, properties = {}, required = [], format, $ref } = schema;
      const target = $ref
        ?.split('/')
        .slice(1)
        .reduce((at, key) => at?.[key], root);
      if ($ref?.startsWith('#') && !target) yield `${path}: '$ref' is unresolved`;
      for (const key of Object.keys(schema)) if (!KEYWORDS.has(key)) yield `${path}: '${key}' is not supported`;
      if (!['type', 'enum', 'const', 'anyOf', 'allOf', '$ref'].some((key) => key in schema)) {
        yield `${path}: a schema must have a type`;
      }
      if ([type].flat().includes('object') && schema.additionalProperties !== false) {
        yield `${path}: For 'object' type, 'additionalProperties' must be explicitly set to false`;
      }
      if (schema.minItems > 1) yield `${path}: 'minItems' other than 0 or 1 is not supported`;
      if (format && !FORMATS.has(format)) yield `${path}: format '${format}' is not supported`;
      if ($ref && !$ref.startsWith('#')) yield `${path}: external '$ref' is not supported`;
      optional += Object.keys(properties).filter((key) => !required.includes(key)).length;
      if (schema.anyOf || Array.isArray(type)) unions += 1;
    }
  }
  if (optional > 24) yield `Schemas contain ${optional} optional properties; the limit is 24`;
  if (unions > 16) yield `Schemas contain ${unions} unions; the limit is 16`;
}

/** Every block of the system prompt and the messages, those inside tool results too. */
function* everyBlock({ system, messages }) {
  for (const [index, block] of blocksOf(system || []).entries()) yield [block, `system.${index}`];
  for (const [index, { role, content }] of messages.entries()) {
    for (const [position, block] of blocksOf(content).entries()) {
      const path = `messages.${index}.content.${position}`;
      yield [block, path, role];
      if (block.type !== 'tool_result' || !Array.isArray(block.content)) continue;
      for (const [at, inner] of block.content.entries()) yield [inner, `${path}.content.${at}`, role];
    }
  }
}

function* blocks(body) {
  for (const [block, path, role] of everyBlock(body)) {
    const { type, source } = block;
    if (type === 'text' && !block.text?.trim()) yield `${path}: text content blocks must contain non-whitespace text`;
    if (type === 'text' && role === 'user' && block.citations) yield `${path}.citations: not permitted on user text`;
    if (type === 'text' && 'parsed_output' in block) yield `${path}.parsed_output: Extra inputs are not permitted`;
    if (type === 'document' && role === 'assistant') yield `${path}: documents are not permitted in assistant turns`;
    if (type === 'tool_result' && block.is_error && !block.content?.length) {
      yield `${path}: content cannot be empty if \`is_error\` is true`;
    }
    if (type === 'image' && source.type === 'base64' && !IMAGE_TYPES.has(source.media_type)) {
      yield `${path}.source.media_type: unsupported image type`;
    }
  }
}

function* breakpoints(body) {
  const holders = [body, ...(body.tools ?? []), ...everyBlock(body).map(([block]) => block)];
  const count = holders.filter((holder) => holder.cache_control).length;
  if (count > 4) yield `A maximum of 4 blocks with cache_control may be provided. Found ${count}.`;
}

function* conversation({ messages, thinking }) {
  const idsOf = (content, type, field) => content.filter((block) => block.type === type).map((block) => block[field]);
  let awaited = [];
  for (const [index, message] of messages.entries()) {
    const content = blocksOf(message.content);
    const answered = idsOf(content, 'tool_result', 'tool_use_id');
    if (!['user', 'assistant', 'system'].includes(message.role)) yield `messages.${index}.role: unexpected role`;
    if (content.length === 0) yield `messages.${index}: all messages must have non-empty content`;
    if (content.slice(0, answered.length).some((block) => block.type !== 'tool_result')) {
      yield `messages.${index}: \`tool_result\` blocks must come before any other content`;
    }
    if (String(answered.toSorted()) !== String(awaited.toSorted())) {
      yield (
        `messages.${index}: each \`tool_use\` needs exactly one \`tool_result\` in the next message: ` +
        `expected [${awaited}], found [${answered}]`
      );
    }
    awaited = idsOf(content, 'tool_use', 'id');
    if (awaited.length > 0 && thinking?.type !== 'disabled' && !content[0].type.endsWith('thinking')) {
      yield `messages.${index}.content.0: Expected \`thinking\`: the assistant's blocks must be sent back unchanged`;
    }
  }
  const last = messages.at(-1);
  if (last.role === 'assistant' && !wasPaused(last)) yield 'This model does not support assistant message prefill';
}

/** A string cut inside a surrogate pair makes the whole body unreadable to the API. */
function* encoding(body) {
  let whole = true;
  JSON.stringify(body, (_key, value) => {
    if (typeof value === 'string') whole &&= value.isWellFormed();
    return value;
  });
  if (!whole) yield 'The request body is not valid JSON: a string holds half of a surrogate pair';
}

/** Why the real API would refuse this request, as `{status, message}`, if it would. */
export function rejectionOf(headers, body) {
  if (!headers['x-api-key'] && !headers.authorization) return { status: 401, message: 'x-api-key header is required' };
  if (!headers['anthropic-version']) return { status: 400, message: 'anthropic-version: header is required' };
  if (!MODELS.has(body.model)) return { status: 404, message: `model: ${body.model}` };
  if (!body.messages?.length) return { status: 400, message: 'messages: at least one message is required' };

  const dropsUnbound =
    headers['anthropic-beta']?.includes('thinking-binding-controls-2026-08-01') &&
    body.thinking?.block_binding?.prefix_mismatch_behavior === 'drop_block';
  const rules = [encoding, parameters, tools, schemas, blocks, breakpoints, conversation];
  for (const rule of dropsUnbound ? rules : [...rules, signatureProblems]) {
    for (const message of rule(body)) return { status: 400, message };
  }
}

import type { Json, JsonObject } from '../json.ts';

const TOKEN = /"(?:[^"\\]|\\.)*"|\[\]|[{}(),|:?]|[^\s"[\]{}(),|:?]+/g;

/**
 * Reads the signature that opens a text, such as `{title: string, tags?: string[]}`, as a JSON Schema. Optional
 * fields are left out, and a union is its first member.
 */
export function readSignature(text: string): JsonObject {
  const tokens: string[] = text.match(TOKEN)?.toReversed() ?? [];
  const take = (token: string) => tokens.at(-1) === token && tokens.pop() !== undefined;

  function readFields(): JsonObject {
    const properties: JsonObject = {};
    while (tokens.length > 0 && !take('}')) {
      const name = tokens.pop() ?? '';
      const optional = take('?');
      take(':');
      const schema = readType();
      if (!optional) properties[name] = schema;
      take(',');
    }
    return { type: 'object', properties };
  }

  function readMember(): JsonObject {
    if (take('{')) return readFields();
    if (take('(')) {
      const inner = readType();
      take(')');
      return inner;
    }
    const word = tokens.pop() ?? '';
    return /^(".*"|-?\d+(\.\d+)?|true|false)$/.test(word) ? { const: JSON.parse(word) as Json } : { type: word };
  }

  function readType(): JsonObject {
    let schema = readMember();
    while (take('[]')) schema = { type: 'array', items: schema };
    if (take('|')) readType();
    return schema;
  }

  return readType();
}

import type { Json } from '../json.ts';

const MAX_DEPTH = 64;

function isShallow(value: Json, depth = MAX_DEPTH): boolean {
  if (typeof value !== 'object' || !value) return true;
  return depth > 0 && Object.values(value).every((inner) => isShallow(inner, depth - 1));
}

/** A JSON object or array, fenced or not, becomes a value. Anything else stays text. */
export function parseAnswer(text: string): Json {
  const whole = text.trim();
  const json = (/^(`{3,}|~{3,})(?!`|~)(?:json)?(.*)\1$/is.exec(whole)?.[2] ?? whole).trim();
  if (!/^[[{]/.test(json)) return text;
  try {
    const value = JSON.parse(json) as Json;
    return isShallow(value) ? value : text;
  } catch {
    return text;
  }
}

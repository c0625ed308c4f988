// Keeping secrets out of what a tool hands back.
import type { Env } from '../env.ts';
import { type Json, mapTexts } from '../json.ts';

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD/i;
/** A shorter value turns up in ordinary text. */
const SHORTEST_SECRET = 6;

export type Conceal = <Value extends Json>(value: Value) => Value;

export const settingsOf = (env: Env): Map<string, string> =>
  new Map(Object.entries(env).filter((entry): entry is [string, string] => typeof entry[1] === 'string'));

const spellingsOf = (secret: string) => [
  secret,
  JSON.stringify(secret).slice(1, -1),
  encodeURIComponent(secret),
  Buffer.from(secret).toString('base64'),
];

/** Hides these values, and those of the settings whose names say that they are secret. */
export function concealer(env: Env, values: string[] = []): Conceal {
  const named = [...settingsOf(env)].flatMap(([name, value]) => (SECRET_NAME.test(name) ? [value] : []));
  const spellings = [...named, ...values]
    .map((secret) => secret.trim())
    .filter(({ length }) => length >= SHORTEST_SECRET)
    .flatMap(spellingsOf);
  const longestFirst = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  const inText = (text: string) => longestFirst.reduce((rest, secret) => rest.replaceAll(secret, '[secret]'), text);
  return ((value: Json) => mapTexts(value, inText, inText)) as Conceal;
}

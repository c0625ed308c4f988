// Keeping secrets, and nothing else, out of what a tool hands back.
import { unescape } from 'node:querystring';
import type { Env } from '../env.ts';
import { type Json, mapTexts } from '../json.ts';

/** A shorter value turns up in ordinary text. */
const SHORTEST_SECRET = 6;

// These are tried on a name in capitals, with _ between its words.
const SAYS_PUBLIC = /(^|_)(PUBLIC|PUBLISHABLE)_(API_)?(KEY|TOKEN)|TOKEN_(ISSUER|AUDIENCE|ADDRESS|CONTRACT)$/;
const SAYS_SECRET =
  /(SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|AUTHORIZATION)S?(_|$)|TOKEN(_|$)|(API|ACCESS|AUTH|PRIVATE|SECRET|SIGNING|ENCRYPTION|MASTER|LICEN[SC]E|ADMIN)_?(KEY|TOKEN)S?(_|$)|(^|_)(PASS|PWD|PAT|AUTH|COOKIE)$|^KEY$/;
const MAY_BE_SECRET = /KEY|TOKEN|SECRET|PASSWORD|WEBHOOK|(^|_)(AUTH|DSN|SESSION|SALT|SIG|SIGNATURE|BEARER|JWT)(_|$)/;
/** A fact about a secret, or a key that opens nothing. */
const SAYS_OTHER =
  /(^|_)(MAX|MIN|NUM)_|_(URL|URI|ENDPOINT|HOST|NAME|ID|PATH|FILE|DIR|LIMIT|BUDGET|COUNT|LENGTH|SIZE|TTL|SECONDS|MS|EXPIRY|PREFIX|TYPE|HEADER|FIELD|REGION|SCOPES?|POLICY|MODE|METHOD|PROVIDER|BACKEND|STORE|STORAGE|SOURCE|STRATEGY|SCHEME|FORMAT|ENCODING|ALGORITHM|HASHER|STRENGTH|RULES?|VERSION|ENABLED|REQUIRED|ROTATION|LIFETIME|TIMEOUT|DOMAIN|NETWORK|OWNER|LABEL)$|(PROJECT|ISSUE|SPACE|TEAM|BOARD|SORT|PARTITION|PRIMARY|FOREIGN|CACHE|OBJECT|ROUTING)_?KEYS?(_|$)/;
const ENDS_IN_KEY = /(^|_)KEY(_\w+)?$/;
/** The word qualifies another, as in TOKEN_SYMBOL, and is not one of several secrets, as in TOKEN_PROD. */
const STARTS_AS_KEY = /^(TOKEN|KEY)_(?!(\d+|PROD\w*|DEV\w*|STAG\w*|TEST|LIVE|OLD|NEW|VALUE|ADMIN)$)/;

/** One word, a short number, or a ticket such as PLAT-123. */
const PLAIN = /^(\p{Lu}{1,15}|\p{Lu}?\p{Ll}{1,15}|\d{1,9}|[A-Z]{2,10}-\d{1,6})$/u;
const WORDS_OR_ADDRESS = /^(\p{Lu}[\p{L}.,&'-]{0,15}( [\p{L}.,&'-]{1,16}){1,4}|https?:\/\/\S+)$/u;
const AUTH_SWITCH =
  /^((en|dis)abled?|required|optional|default|anonymous|internal|external|oauth2?|bearer|digest|api[-_]?key|session|cookie|header)$/i;
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;

/** It has a long stretch that no person would have chosen. */
export const looksRandom = (value: string): boolean =>
  UUID.test(value) ||
  (value.match(/[A-Za-z\d]{12,}/g) ?? []).some(
    (run) => run.length >= 24 || (run.match(/\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z]/g) ?? []).length >= 3,
  );

/** Whether a setting, a header or a query parameter holds a secret. Where its name leaves doubt, its value decides. */
export function isSecret(given: string, value: string): boolean {
  const name = given
    .replaceAll(/([a-z])([A-Z])/g, '$1_$2')
    .replaceAll('-', '_')
    .toUpperCase();
  if (SAYS_PUBLIC.test(name) || !(SAYS_SECRET.test(name) || MAY_BE_SECRET.test(name))) return false;
  if (looksRandom(value)) return true;
  if (SAYS_OTHER.test(name) || (name.endsWith('AUTH') && AUTH_SWITCH.test(value))) return false;
  if (STARTS_AS_KEY.test(name) && !SAYS_SECRET.test(name.replace(STARTS_AS_KEY, '')) && !name.endsWith('_KEY'))
    return !PLAIN.test(value) && !WORDS_OR_ADDRESS.test(value);
  return SAYS_SECRET.test(name) || (ENDS_IN_KEY.test(name) && !PLAIN.test(value));
}

/** Its name says where it is set. */
export type Secret = [name: string, value: string];

/** The password and the secret parameters of an address. */
export function secretsInUrl(text: string): string[] {
  const url = URL.parse(text);
  if (!url) return [];
  const parameters = [...url.searchParams].filter(([name, value]) => isSecret(name, value));
  // The password is percent-encoded, and an error may show it either way.
  return [url.password, unescape(url.password), ...parameters.map(([, value]) => value)].filter(Boolean);
}

export const settingsOf = (env: Env): Map<string, string> =>
  new Map(Object.entries(env).filter((entry): entry is [string, string] => typeof entry[1] === 'string'));

/** A Worker's settings never change, and a step may make thousands of calls. */
let secrets: Secret[] | undefined;

function secretSettings(env: Env): Secret[] {
  const settings = settingsOf(env);
  // The stand-in's key is an ordinary word.
  if (env.EDAHA_REHEARSAL) settings.delete('ANTHROPIC_API_KEY');
  return [...settings].flatMap(([name, value]) =>
    [...(isSecret(name, value.trim()) ? [value] : []), ...secretsInUrl(value)].map((part): Secret => [name, part]),
  );
}

const spellingsOf = (secret: string) => [
  secret,
  JSON.stringify(secret).slice(1, -1),
  encodeURIComponent(secret),
  Buffer.from(secret).toString('base64'),
];

/** A secret of digits turns up by chance inside long ids. */
const patternOf = (secret: string) => (/^\d+$/.test(secret) ? new RegExp(`(?<!\\d)${secret}(?!\\d)`, 'g') : secret);

export interface Conceal {
  <Value extends Json>(value: Value): Value;
  /** For a receipt: what has been masked so far. */
  notes(): string[] | undefined;
}

/** Hides the secret settings, and these. */
export function concealer(env: Env, others: (Secret | string)[] = []): Conceal {
  const named = others.map((other): Secret => (typeof other === 'string' ? ['a secret', other] : other));
  const spellings = [...named, ...(secrets ??= secretSettings(env))]
    .filter(([, value]) => value.trim().length >= SHORTEST_SECRET)
    .flatMap(([name, value]) => spellingsOf(value.trim()).map((spelling) => [spelling, name] as const));
  const longestFirst = [...new Map(spellings)]
    .sort(([a], [b]) => b.length - a.length)
    .map(([secret, name]) => [patternOf(secret), name] as const);
  const masked = new Set<string>();
  const inText = (text: string) =>
    longestFirst.reduce((rest, [secret, name]) => rest.replaceAll(secret, () => (masked.add(name), '[secret]')), text);
  const notes = () =>
    masked.size ? Array.from(masked, (name) => `[secret] in a tool's result stands for ${name}`) : undefined;
  return Object.assign(<Value extends Json>(value: Value) => mapTexts(value, inText, inText) as Value, { notes });
}

/** For an error that is thrown, and so has no notes beside it. */
export const withNotes = (message: string, conceal: Conceal): string =>
  [message, ...(conceal.notes() ?? []).map((note) => `(${note})`)].join(' ');

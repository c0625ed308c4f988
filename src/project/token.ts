// The token that guards a new deployment.
import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync } from 'node:fs';
import { SECRETS_FILE } from '../cli/settings.ts';
import { Fault } from '../errors.ts';
import { ignoreInGit } from './files.ts';

const SHORTEST_TOKEN = 32;

/** A new one is saved before it is sent, so that a deploy that stops halfway cannot lose it. */
export function firstToken(given: string | undefined): string {
  if (given && given.length >= SHORTEST_TOKEN) return given;
  if (given) {
    const remedy = `Give one of ${SHORTEST_TOKEN} characters or more, or remove it to have one made.`;
    throw new Fault(`EDAHA_TOKEN is too short to guard a public address. ${remedy}`);
  }
  const token = randomBytes(32).toString('base64url');
  ignoreInGit([SECRETS_FILE]);
  appendFileSync(SECRETS_FILE, `${existsSync(SECRETS_FILE) ? '\n' : ''}EDAHA_TOKEN=${token}\n`, { mode: 0o600 });
  return token;
}

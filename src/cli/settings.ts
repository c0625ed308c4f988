import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { Fault } from '../errors.ts';
import { packaged } from '../local/package.ts';
import { OWN_SETTING } from '../settings.ts';

export const SECRETS_FILE = '.dev.vars';

export const readSecretsFile = () =>
  existsSync(SECRETS_FILE) ? parseEnv(new TextDecoder().decode(readFileSync(SECRETS_FILE))) : {};

/** Everything in .dev.vars, and the environment's settings for the model, edaha and chat. The environment wins. */
export function readSettings(): Record<string, string> {
  const file = readSecretsFile();
  const meant = (name: string) => OWN_SETTING.test(name) || Object.hasOwn(file, name);
  const settings = [...Object.entries(file), ...Object.entries(process.env).filter(([name]) => meant(name))];
  return Object.fromEntries(settings.filter((setting): setting is [string, string] => Boolean(setting[1])));
}

/** The folder given, else ./agents, else a ./.claude with agents or skills in it, else the teams that edaha ships. */
export function agentsFolder(given?: string): string {
  const inClaude = existsSync('.claude/agents') || existsSync('.claude/skills');
  const folder = given ?? (existsSync('agents') ? 'agents' : inClaude ? '.claude' : packaged('agents'));
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new Fault(`There is no folder "${folder}".`);
  return realpathSync(folder);
}

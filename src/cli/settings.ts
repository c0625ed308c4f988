import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { parseEnv } from 'node:util';
import { Fault } from '../errors.ts';
import { hasDefinitions, hasProjectRules, isFolder, readText } from '../library/folder.ts';
import { packaged } from '../local/package.ts';
import { OWN_SETTING } from '../settings.ts';

export const SECRETS_FILE = '.dev.vars';

export const readSecretsFile = () =>
  existsSync(SECRETS_FILE) ? parseEnv(readText(SECRETS_FILE).replaceAll(/\r\n?/g, '\n')) : {};

/** Everything in .dev.vars, and the environment's settings for the model, edaha and chat. The environment wins. */
export function readSettings(): Record<string, string> {
  const file = readSecretsFile();
  const meant = (name: string) => OWN_SETTING.test(name) || Object.hasOwn(file, name);
  const settings = [...Object.entries(file), ...Object.entries(process.env).filter(([name]) => meant(name))];
  return Object.fromEntries(settings.filter((setting): setting is [string, string] => Boolean(setting[1])));
}

/** A `.claude` folder stands for its project's rules, and so need not exist. */
export const isAgentsFolder = (path: string) =>
  isFolder(path) || (basename(path) === '.claude' && hasProjectRules(dirname(path)));

/** Whether ./agents, with no definition in it, is still meant for edaha, and is not another program's. */
function isStarted(): boolean {
  if (!isFolder('agents')) return false;
  const names = readdirSync('agents').filter((name) => !/^(\.|README)/i.test(name));
  return (
    existsSync(join('agents', 'tools.ts')) ||
    names.every((name) => name.endsWith('.md') || isFolder(join('agents', name)))
  );
}

function choose(given: string | undefined, lastly: () => string): string {
  const folder = given ?? ['agents', '.claude'].find(hasDefinitions) ?? (isStarted() ? 'agents' : lastly());
  if (!isAgentsFolder(folder)) throw new Fault(`There is no folder "${folder}".`);
  return existsSync(folder) ? realpathSync(folder) : join(realpathSync(dirname(folder)), '.claude');
}

/** The folder given, else the first of ./agents and ./.claude that defines something, else the teams that edaha ships. */
export const agentsFolder = (given?: string): string => choose(given, () => packaged('agents'));

/** As `agentsFolder`, but a project that has only rules comes before the shipped teams, as `main` must follow them. */
export const projectFolder = (given?: string): string =>
  choose(given, () => (hasProjectRules('.') ? '.claude' : packaged('agents')));

/** For a message. */
export function nameOfFolder(folder: string): string {
  const path = relative('.', existsSync(folder) ? folder : dirname(folder));
  if (path.startsWith('..') || path.includes('node_modules'))
    return folder === realpathSync(packaged('agents')) ? 'the teams that edaha ships' : folder;
  return `./${path}`;
}

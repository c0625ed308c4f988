// A deployment's wrangler configuration: the engine's, with a project's own laid over it. A project holds no copy of
// the engine's bindings, so an update brings any new ones with it.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { parse } from 'smol-toml';
import { Fault, messageOf } from '../errors.ts';
import { isObject, type Json, type JsonObject } from '../json.ts';
import { packaged } from '../local/package.ts';

export const CONFIG_FILE = 'wrangler.toml';
/** For a folder whose wrangler.toml is another Worker's. */
export const SIDE_CONFIG_FILE = 'wrangler.edaha.toml';

/** They say how a Worker is built and run, which must be as it is on this machine. */
const ENGINE_KEYS = 'main base_dir rules no_bundle find_additional_modules build assets site migrations env'.split(' ');

export type Config = JsonObject & { name: string; vars?: JsonObject };

export function readToml(file: string): JsonObject {
  const text = new TextDecoder().decode(readFileSync(file));
  try {
    return parse(text) as JsonObject;
  } catch (error) {
    throw new Fault(`${file}: ${messageOf(error)}`);
  }
}

export const engineKeyIn = (config: JsonObject) => ENGINE_KEYS.find((key) => key in config);

function overlaid(base: Json | undefined, own: Json): Json {
  if (Array.isArray(base) && Array.isArray(own)) return [...new Set([...base, ...own])];
  if (!isObject(base) || !isObject(own)) return own;
  return {
    ...base,
    ...Object.fromEntries(Object.entries(own).map(([key, value]) => [key, overlaid(base[key], value)])),
  };
}

/** The bucket and the queues take the Worker's name, so that two projects in one account share nothing. */
function renamed(engine: Config, name: string): Config {
  const rename = (key: string, value: unknown) =>
    ['bucket_name', 'queue'].includes(key) ? (value as string).replace(engine.name, name) : value;
  return JSON.parse(JSON.stringify(engine), rename) as Config;
}

/** For the project in the current folder. */
export function readConfig(): Config {
  const engine = readToml(packaged(CONFIG_FILE)) as Config;
  const file = [SIDE_CONFIG_FILE, CONFIG_FILE].find((name) => existsSync(name));
  if (!file) throw new Fault(`There is no ${CONFIG_FILE} here to name the Worker. \`edaha init\` writes one.`);
  if (realpathSync(file) === realpathSync(packaged(CONFIG_FILE))) return engine;

  const own = readToml(file);
  const taken = engineKeyIn(own);
  if (taken) {
    const remedy = `Remove it or, if this file is another Worker's, run \`edaha init\` to get a ${SIDE_CONFIG_FILE}.`;
    throw new Fault(`${file} sets "${taken}", which edaha decides. ${remedy}`);
  }
  if (typeof own.name !== 'string' || !/^[a-z\d][a-z\d-]{1,48}[a-z\d]$/.test(own.name))
    throw new Fault(`${file} needs a name of 3 to 50 small letters, digits and inner hyphens.`);
  if (isObject(own.vars) && 'EDAHA_MODELS' in own.vars)
    throw new Fault(
      `Move EDAHA_MODELS from ${file} to .dev.vars, where \`check\` reads it. It is deployed from there.`,
    );
  return overlaid(renamed(engine, own.name), own) as Config;
}

/** The names by which the Worker's `env` holds its bucket, queues, objects and the like. */
export function bindingsIn(value: Json): string[] {
  if (Array.isArray(value)) return value.flatMap(bindingsIn);
  if (!isObject(value)) return [];
  const name = 'class_name' in value ? value.name : value.binding;
  return typeof name === 'string' ? [name] : Object.values(value).flatMap(bindingsIn);
}

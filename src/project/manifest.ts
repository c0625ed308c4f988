// A project's package.json.
import { existsSync, writeFileSync } from 'node:fs';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import { Fault, messageOf } from '../errors.ts';
import { isObject } from '../json.ts';
import { packaged } from '../local/package.ts';
import { newlineOf, textOf } from './files.ts';

const FILE = 'package.json';

type Manifest = Partial<Record<'dependencies' | 'devDependencies', Record<string, string>>>;

function readManifest(file: string): Manifest {
  try {
    const manifest: unknown = JSON.parse(textOf(file) || '{}');
    if (!isObject(manifest)) throw new Error('It must hold an object.');
    return manifest;
  } catch (error) {
    throw new Fault(`${file} cannot be read. ${messageOf(error)}`);
  }
}

const specIn = (manifest: Manifest, name: string) => manifest.dependencies?.[name] ?? manifest.devDependencies?.[name];

function fileSpec(path: string): string {
  const near = relative('.', path);
  const isFar = isAbsolute(near) || near.startsWith(join('..', '..'));
  return `file:${(isFar ? path : near).replaceAll(sep, '/')}`;
}

/** What npm or npx installed this edaha from. A checkout or a global install has no such record, and is linked. */
function ownSource(): string {
  const [installer, inside] = packaged().split(`${sep}node_modules${sep}`) as [string, string?];
  const spec = inside && specIn(readManifest(join(installer, FILE)), 'edaha');
  if (!spec) return fileSpec(packaged());
  return spec.startsWith('file:') ? fileSpec(resolve(installer, spec.slice('file:'.length))) : spec;
}

/** Adds the dependencies that are missing, and keeps the rest of the file as it is. False if none was. */
export function dependOnEdaha(name: string): boolean {
  const fresh = { name, private: true, type: 'module', scripts: { dev: 'edaha dev', deploy: 'edaha deploy' } };
  const manifest = existsSync(FILE) ? readManifest(FILE) : (fresh as Manifest);
  // Tools are compiled against the engine's zod. This one gives the editor its types, which clash with any other version's.
  const wanted = { edaha: ownSource(), zod: specIn(readManifest(packaged(FILE)), 'zod') };
  const missing = Object.entries(wanted).filter(([dependency]) => !specIn(manifest, dependency));
  if (!missing.length) return false;
  const text = textOf(FILE);
  const dependencies = { ...manifest.dependencies, ...Object.fromEntries(missing) };
  const json = JSON.stringify({ ...manifest, dependencies }, null, /^[ \t]+/m.exec(text)?.[0] ?? 2);
  writeFileSync(FILE, `${json}\n`.replaceAll('\n', newlineOf(text)));
  return true;
}

// The definitions that new runs take, and those that earlier runs began with.
import type { Env } from '../env.ts';
import { Fault } from '../errors.ts';
import { sha256 } from '../hash.ts';
import type { Library, Problem } from '../library/definition.ts';
import { describeProblems } from '../library/describe-problems.ts';
import { folded } from '../library/fold.ts';
import { readFolder } from '../library/folder.ts';
import { loadLibrary } from '../library/load.ts';
import { type Models, modelsWith } from '../library/models.ts';
import { checkedTools } from '../tools/define.ts';
import type { UserTool } from '../tools/user-tool.ts';
import { readDefinitions, storeDefinitions } from './kept-definitions.ts';

export interface Deployed {
  library: Library;
  models: Models;
  userTools: Map<string, UserTool>;
}

/** What a library is loaded from. It is stored as JSON. */
interface Definitions {
  files: [path: string, text: string][];
  toolNames: string[];
}

interface Version {
  world: Deployed;
  /** By root and fold. */
  foldings: Map<string, Deployed>;
}

interface Current extends Version {
  digest: string;
  /** Until it is known to be in R2. */
  unstored: string | undefined;
}

const FOLDINGS_KEPT = 100;
const VERSIONS_KEPT = 8;

let userTools: Deployed['userTools'] = new Map();
let edited: (Definitions & { problems: Problem[] }) | undefined;
let current: Current | undefined;
/** By digest, the one that was used last at the end. */
const earlier = new Map<string, Version>();

/** Durable Objects and entrypoints take no arguments, so the Worker's entry leaves its tools here. */
export function supplyTools(tools: UserTool[]): void {
  userTools = checkedTools(tools);
}

function versionOf(env: Env, { files, toolNames }: Definitions): Version {
  const models = modelsWith(env.EDAHA_MODELS);
  const library = loadLibrary(new Map(files), { models, customTools: toolNames });
  return { world: { models, library, userTools }, foldings: new Map() };
}

function currentVersion(env: Env): Current {
  if (current) return current;
  const { problems = [], files = [...readFolder('/bundle')], toolNames = [...userTools.keys()] } = edited ?? {};
  const text = JSON.stringify({ files, toolNames } satisfies Definitions);
  current = { ...versionOf(env, { files, toolNames }), digest: sha256(text), unstored: text };
  current.world.library.problems.push(...problems);
  return current;
}

function remember(digest: string, version: Version): Version {
  earlier.delete(digest);
  earlier.set(digest, version);
  if (earlier.size > VERSIONS_KEPT) earlier.delete(earlier.keys().next().value!);
  return version;
}

/** Locally, files that take the place of those that the Worker started with. */
export function takeEdits(edits: NonNullable<typeof edited>): void {
  if (current && !current.unstored) remember(current.digest, current);
  edited = edits;
  current = undefined;
}

/** Today's agents, models and tools. */
export const deployed = (env: Env): Deployed => currentVersion(env).world;

function foldedIn({ world, foldings }: Version, root: string, fold: string[]): Deployed {
  const key = JSON.stringify([root, fold]);
  if (!foldings.has(key)) {
    if (foldings.size >= FOLDINGS_KEPT) foldings.clear();
    foldings.set(key, { ...world, library: folded(world.library, root, fold).library });
  }
  return foldings.get(key)!;
}

/** The same as a new run sees them: with its folded agents inside their callers. */
export const deployedFor = (env: Env, root: string, fold: string[] = []): Deployed =>
  foldedIn(currentVersion(env), root, fold);

/** Stores today's definitions for a run that starts or is resumed. The digest also decrypts them, so show it nowhere. */
export async function keepDefinitions(env: Env): Promise<string> {
  const errors = edited?.problems.filter(({ severity }) => severity === 'error') ?? [];
  if (errors.length) throw new Fault(describeProblems(errors), 'bad_definitions');
  const version = currentVersion(env);
  if (version.unstored) await storeDefinitions(env.BUCKET, version.digest, version.unstored);
  version.unstored = undefined;
  return version.digest;
}

async function versionWith(env: Env, digest: string | undefined): Promise<Version> {
  const today = currentVersion(env);
  if (digest === undefined || digest === today.digest) return today;
  const known = earlier.get(digest);
  if (known) return remember(digest, known);
  const text = await readDefinitions(env.BUCKET, digest);
  // The other steps of a fan-out may have loaded it meanwhile.
  return remember(digest, earlier.get(digest) ?? versionOf(env, JSON.parse(text) as Definitions));
}

/** The definitions that a run's steps work from. A run that was stored without a digest takes today's. */
export async function definitionsFor(
  env: Env,
  { root, fold, definitions }: { root: string; fold: string[]; definitions?: string | undefined },
): Promise<Deployed> {
  return foldedIn(await versionWith(env, definitions), root, fold);
}

// Which of a folder's files `--file` takes.
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, posix, relative, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { Fault } from '../errors.ts';

/** Where keys are kept. They stay behind even if git tracks them. */
const SECRET_NAME = /^\.(dev\.vars(\..*)?|env(\..*|rc)?|npmrc|netrc|pypirc|git-credentials|ssh|aws|gnupg)$/i;
const KEY_FILE = /((^|\/)id_(rsa|dsa|ecdsa|ed25519)[\w-]*|\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|tfstate))$/i;
const SAMPLE = /\b(example|sample|template)(\.env)?$/i;
const NOT_SOURCE = ['node_modules', '.edaha', '.wrangler'];

export const holdsSecrets = (path: string) =>
  !SAMPLE.test(path) && (KEY_FILE.test(path) || path.split('/').some((name) => SECRET_NAME.test(name)));

export const isWithin = (folder: string, path: string) => (path + sep).startsWith(join(folder, sep));

/** The folders that hold a path, the nearest first. */
export const foldersAbove = (path: string): string[] =>
  dirname(path) === path ? [] : [dirname(path), ...foldersAbove(dirname(path))];

const isRepository = (folder: string) => existsSync(join(folder, '.git'));

/** A repository's own settings may name a program for git to run as it lists files. */
const git = (folder: string, ...args: string[]) =>
  spawnSync('git', ['-c', 'core.fsmonitor=false', ...args], { cwd: folder, encoding: 'utf8', maxBuffer: Infinity });

function* listedByGit(folder: string, only = ''): Generator<string> {
  const listing = ['--literal-pathspecs', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const { status, stdout, stderr, error } = git(folder, ...listing, '--', only.split('/')[0] || '.');
  if (status !== 0) {
    const cause = error?.message ?? stderr.trim();
    throw new Fault(`--file: git cannot say which files it ignores in ${folder}, so name the files instead: ${cause}`);
  }
  for (const entry of new Set(stdout.split('\0'))) {
    const name = entry.replace(/\/$/, '');
    const path = join(folder, name);
    if (!name || name.split('/').some((part) => NOT_SOURCE.includes(part))) continue;
    if (!existsSync(dirname(path)) || realpathSync.native(dirname(path)) !== dirname(path)) continue;
    const stats = statSync(dirname(path)).isDirectory() ? lstatSync(path, { throwIfNoEntry: false }) : undefined;
    if (stats?.isFile() || stats?.isSymbolicLink()) yield name;
    else if (stats?.isDirectory() && isRepository(path))
      yield* listedByGit(path).map((inner) => posix.join(name, inner));
  }
}

type Gitignore = { folder: string; lines: Ignore };

function gitignoreIn(folder: string): Gitignore[] {
  const file = join(folder, '.gitignore');
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return [];
  return [{ folder, lines: ignore({ allowRelativePaths: true }).add(readFileSync(file, 'utf8')) }];
}

/** The nearest .gitignore that speaks of the path decides. */
function isIgnoredBy(gitignores: Gitignore[], path: string, isFolder: boolean): boolean {
  const verdicts = gitignores.map(({ folder, lines }) =>
    lines.test(relative(folder, path).replaceAll(sep, '/') + (isFolder ? '/' : '')),
  );
  return verdicts.find(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
}

/** With no git to say what belongs, hidden entries stay behind too, as they are where secrets lie. */
function* walked(folder: string, above: Gitignore[], only = ''): Generator<string> {
  const gitignores = [...gitignoreIn(folder), ...above];
  const [first, ...rest] = only.split('/');
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const { name } = entry;
    const path = join(folder, name);
    if ((first && name !== first) || name.startsWith('.') || NOT_SOURCE.includes(name)) continue;
    if (isIgnoredBy(gitignores, path, entry.isDirectory())) continue;
    if (entry.isFile() || entry.isSymbolicLink()) yield name;
    if (!entry.isDirectory()) continue;
    const inner = isRepository(path) ? listedByGit(path, rest.join('/')) : walked(path, gitignores, rest.join('/'));
    yield* inner.map((one) => posix.join(name, one));
  }
}

/**
 * The paths of the folder's files and links. A folder that is ignored as a whole was named on purpose, and is taken as
 * if nothing lay above it. `only` spares the search of branches that do not lead to that path.
 */
export function filesIn(given: string, only?: string): Generator<string> {
  const folder = realpathSync.native(given);
  if (isRepository(folder)) return listedByGit(folder, only);
  if (foldersAbove(folder).some(isRepository)) {
    const isIgnored = git(dirname(folder), 'check-ignore', '-q', folder).status === 0;
    return isIgnored ? walked(folder, [], only) : listedByGit(folder, only);
  }
  const above = foldersAbove(folder).flatMap(gitignoreIn);
  return walked(folder, isIgnoredBy(above, folder, true) ? [] : above, only);
}

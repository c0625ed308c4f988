// Which of a folder's files `--file` takes.
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { Fault } from '../errors.ts';

/** Where keys are kept. They stay behind even if git tracks them. */
const SECRET_NAME = /^\.(dev\.vars(\..*)?|env(\..*|rc)?|npmrc|netrc|pypirc|git-credentials|ssh|aws|gnupg)$/i;
const SAMPLE = /\.(example|sample|template)$/i;
const NOT_SOURCE = ['node_modules', '.edaha', '.wrangler'];

export const holdsSecrets = (path: string) =>
  path.split('/').some((name) => SECRET_NAME.test(name) && !SAMPLE.test(name));

const isRepository = (folder: string) => existsSync(join(folder, '.git'));

const isInRepository = (folder: string): boolean =>
  isRepository(folder) || (dirname(folder) !== folder && isInRepository(dirname(folder)));

/** A repository's own settings may name a program for git to run as it lists files. */
const git = (folder: string, ...args: string[]) =>
  spawnSync('git', ['-c', 'core.fsmonitor=false', ...args], { cwd: folder, encoding: 'utf8', maxBuffer: Infinity });

function* listedByGit(folder: string): Generator<string> {
  const { status, stdout, stderr, error } = git(folder, 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  if (status !== 0) {
    const cause = error?.message ?? stderr.trim();
    throw new Fault(`--file: git cannot say which files it ignores in ${folder}, so name the files instead: ${cause}`);
  }
  for (const entry of new Set(stdout.split('\0'))) {
    const name = entry.replace(/\/$/, '');
    const path = join(folder, name);
    if (!name || name.split('/').some((part) => NOT_SOURCE.includes(part))) continue;
    if (!existsSync(path) || realpathSync.native(dirname(path)) !== dirname(path)) continue;
    const stats = lstatSync(path);
    if (stats.isFile()) yield name;
    else if (stats.isDirectory() && isRepository(path))
      yield* listedByGit(path).map((inner) => posix.join(name, inner));
  }
}

/** With no git to say what belongs, hidden entries stay behind, as they are where secrets lie. */
function* walked(folder: string): Generator<string> {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.name.startsWith('.') || NOT_SOURCE.includes(entry.name)) continue;
    const path = join(folder, entry.name);
    if (entry.isFile()) yield entry.name;
    else if (entry.isDirectory())
      yield* (isRepository(path) ? listedByGit : walked)(path).map((inner) => posix.join(entry.name, inner));
  }
}

/**
 * The files' paths within the folder. Links stay behind, as they are how a folder reaches outside itself. A folder that
 * git ignores as a whole was named on purpose, and is taken as if there were no git.
 */
export function filesIn(given: string): Generator<string> {
  const folder = realpathSync.native(given);
  const isIgnored = () => git(dirname(folder), 'check-ignore', '-q', folder).status === 0;
  return isRepository(folder) || (isInRepository(folder) && !isIgnored()) ? listedByGit(folder) : walked(folder);
}

// The library's only I/O.
import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import sniffEncoding from 'html-encoding-sniffer';
import { Fault, messageOf } from '../errors.ts';
import { withImports } from './instructions.ts';
import {
  CURRENT,
  isMarkdown,
  isSkillFile,
  layOut,
  LOCAL_INSTRUCTIONS,
  MAIN_INSTRUCTIONS,
  NOT_LOADED,
  OUTER,
  PLUGIN_HOOKS,
  SERVER_FILE,
  SETTINGS_FILES,
  settingsIn,
} from './layout.ts';
import { verdictOn } from './matching.ts';
import { policyFinder } from './policy.ts';
import type { Rule } from './rules.ts';
import { located, withoutIdleAllows } from './settings-file.ts';

const CLAUDE_ROOMS = ['agents', 'skills', 'commands'];
const CLAUDE_ENTRIES = new Set([...CLAUDE_ROOMS, 'rules', 'CLAUDE.md']);
const LARGEST_FILE = 4 * 2 ** 20;
const KEY_FILE = /\.(pem|key|p8|ppk|env|tfvars|tfstate)$|^(id_[a-z\d]+|credentials|secrets?|token)$/i;

const isSkipped = (name: string) =>
  ['node_modules', '__pycache__'].includes(name) ||
  (name.startsWith('.') && !['.claude', OUTER, CURRENT, SERVER_FILE].includes(name));

const isTooLarge = (path: string) => statSync(path).size > LARGEST_FILE;

export function readText(path: string): string {
  if (isTooLarge(path)) throw new Fault(`${path} is over 4 MB. Move it out of the agents folder.`, 'too_large');
  const bytes = readFileSync(path);
  return new TextDecoder(sniffEncoding(bytes, { xml: true, defaultEncoding: 'UTF-8' })).decode(bytes);
}

function readBundled(path: string): string {
  const text = isTooLarge(path) || KEY_FILE.test(basename(path)) ? NOT_LOADED : readText(path);
  return text.includes('\0') || text.startsWith('%PDF-') ? NOT_LOADED : text;
}

/** The folder that is read for `dir`: a `.claude` folder stands for the project that holds it, and for its `agents`. */
export function libraryFolder(dir: string): string {
  const inner = join(dir, '.claude');
  if (CLAUDE_ROOMS.some((room) => existsSync(join(inner, room)))) return inner;
  return resolve(dir).endsWith(join(sep, '.claude', 'agents')) ? join(dir, '..') : dir;
}

export const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
const withSlashes = (path: string) =>
  path.replace(/^(\w):/, (_all, drive: string) => `/${drive.toLowerCase()}`).replaceAll(sep, '/');

/** Those of these files that lie in a folder, cut down to what restricts. A link to nowhere is an error, not an absence. */
function settingsAt(folder: string, prefix: string, project: string, names = SETTINGS_FILES): [string, string][] {
  const found = names.filter((name) => lstatSync(join(folder, name), { throwIfNoEntry: false }));
  if (!found.length) return [];
  const texts = found.map((name) => {
    try {
      return readText(join(folder, name));
    } catch (error) {
      throw new Fault(
        `The permissions in ${join(folder, name)} cannot be read: ${messageOf(error)}`,
        'bad_definitions',
      );
    }
  });
  const shipped = texts.map((text) => located(text, { project: withSlashes(project), home: withSlashes(homedir()) }));
  // Outside `.claude`, a file of this name may be any program's.
  const isOurs = (text: string) =>
    basename(folder) === '.claude' || /permission|hooks|deny|disabled|ignorePatterns|unreadable/i.test(text);
  return found.flatMap((name, at) =>
    shipped[at] !== '{}' && isOurs(texts[at]!) ? [[prefix + name, shipped[at]!] as [string, string]] : [],
  );
}

/** The folders above `top` that may be its project, nearest first. They end at a repository's top, and before a home. */
function projectsAbove(top: string): string[] {
  const project = dirname(top);
  const isOutside = [top, homedir(), tmpdir()].includes(project) || basename(project) === 'node_modules';
  if (isOutside || project === dirname(project) || existsSync(join(top, '.git'))) return [];
  return [project, ...projectsAbove(project)];
}

/** A project's CLAUDE.md files. Imports are filled in, and must lie within the project and be free to read. */
function instructionsOf(project: string, rules: Rule[]): [outer: string, inner: string, local: string] {
  const read = (file: string) => {
    const path = join(project, file);
    if (file.startsWith('..') || !existsSync(path) || !statSync(path).isFile()) return undefined;
    const target = withSlashes(relative(realpathSync(project), realpathSync(path)));
    const isOpen = own.includes(file) || !verdictOn(rules, { tool: 'Read', on: 'read', names: [file, target] });
    return isOpen && /\.(md|markdown|txt)$/.test(target) ? readText(path) : undefined;
  };
  const own = ['CLAUDE.md', '.claude/CLAUDE.md', LOCAL_INSTRUCTIONS];
  const seen = new Set(own);
  const imported = (file: string) => withImports(file, read(file) ?? '', read, seen);
  return [imported('CLAUDE.md'), imported('.claude/CLAUDE.md'), imported(LOCAL_INSTRUCTIONS)];
}

/** A project's settings also hold for agents from elsewhere, such as the shipped teams, as they work on its files. */
function currentSettings(top: string, projects: string[]): [string, string][] {
  const here = process.cwd();
  const isRead = (folder: string) =>
    projects.includes(folder) || (folder + sep).startsWith(top + sep) || join(folder, '.claude') === top;
  const project = [here, ...projectsAbove(here)].find((folder) => isFolder(join(folder, '.claude')));
  if (!project || project === homedir() || isRead(project)) return [];
  return settingsAt(join(project, '.claude'), `${CURRENT}/.claude/`, project);
}

/** The files with what their folder takes from the project around it. */
function withProject(top: string, own: Map<string, string>, isShared: boolean): Map<string, string> {
  const isClaude = basename(top) === '.claude';
  const projects = projectsAbove(top);
  const settings = projects.flatMap((project, at) => {
    const folder = join(project, '.claude');
    return folder !== top && isFolder(folder)
      ? settingsAt(folder, `${`${OUTER}/`.repeat(at + 1)}.claude/`, project)
      : [];
  });
  const files = withoutIdleAllows(new Map([...own, ...settings, ...currentSettings(top, projects)]));
  const project = isClaude ? dirname(top) : projects.find(hasProjectRules);
  if (!project) return files;
  const [outer, inner, personal] = instructionsOf(project, policyFinder(settingsIn(files))('').shared);
  const local = isShared ? '' : personal;
  const servers = join(project, SERVER_FILE);
  const taken = isClaude
    ? {
        [`${OUTER}/CLAUDE.md`]: outer,
        'CLAUDE.md': inner,
        [`${OUTER}/${LOCAL_INSTRUCTIONS}`]: local,
        [`${OUTER}/${SERVER_FILE}`]: existsSync(servers) ? readText(servers) : '',
      }
    : { [MAIN_INSTRUCTIONS]: [outer, inner, local].filter(Boolean).join('\n\n') };
  return new Map([...files, ...Object.entries(taken).filter(([, text]) => text)]);
}

/**
 * The Markdown files, each .mcp.json, the settings and the text files in skills' folders, by their paths within
 * `libraryFolder(dir)`. A `.claude` folder need not exist: it then stands for the project's CLAUDE.md alone. Files
 * that will be shared leave out CLAUDE.local.md, which is one person's.
 */
export function readFolder(dir: string, { isShared = false } = {}): Map<string, string> {
  const top = resolve(libraryFolder(dir));
  if (basename(top) === '.claude' && !existsSync(top) && hasProjectRules(dirname(top)))
    return withProject(top, new Map(), isShared);
  if (!isFolder(dir)) throw new Fault(`There is no folder ${dir}.`, 'not_found');
  const files = new Map<string, string>();
  const visited = new Set<string>();
  const linked: Parameters<typeof walk>[] = [];

  function walk(folder: string, prefix: string, inSkill: boolean): void {
    const real = realpathSync(folder);
    // Each folder is read once, except that teams may share a skill.
    const visit = prefix.includes('skills/') ? `${prefix.split('/')[0]} ${real}` : real;
    if (visited.has(visit)) return;
    visited.add(visit);
    const entries = readdirSync(folder, { withFileTypes: true }).filter(
      ({ name }) =>
        !isSkipped(name) && (basename(folder) !== '.claude' || CLAUDE_ENTRIES.has(name) || isMarkdown(name)),
    );
    const bundles = inSkill || entries.some(({ name }) => isSkillFile(name));
    for (const entry of entries) {
      if (isShared && entry.name === LOCAL_INSTRUCTIONS) continue;
      const path = join(folder, entry.name);
      const isLink = entry.isSymbolicLink();
      if (isLink && !existsSync(path)) continue;
      const target = isLink ? realpathSync(path) : path;
      const kind = isLink ? statSync(path) : entry;
      // A link to a folder above would take in everything around this one, and a link to a file of another kind, such
      // as a key, would pass it to a model.
      const isWanted =
        isMarkdown(entry.name) || entry.name === SERVER_FILE || (bundles && !entry.name.endsWith('.wasm'));
      if (kind.isFile() && isWanted && (!isLink || isMarkdown(target) || target.startsWith(real + sep))) {
        const isBundled = bundles && !isSkillFile(path) && (!isMarkdown(path) || isTooLarge(path));
        files.set(prefix + entry.name, isBundled ? readBundled(path) : readText(path));
      } else if (kind.isDirectory() && !isLink) walk(path, `${prefix}${entry.name}/`, bundles);
      else if (kind.isDirectory() && !(real + sep).startsWith(join(target, sep)))
        linked.push([path, `${prefix}${entry.name}/`, false]);
    }
    const isClaude = basename(folder) === '.claude';
    const isPlugin =
      !prefix.includes('skills/') && entries.some(({ name }) => name === 'hooks') && isFolder(join(folder, 'hooks'));
    const names = [...(isClaude || !prefix ? SETTINGS_FILES : []), ...(isPlugin ? [PLUGIN_HOOKS] : [])];
    for (const [file, text] of settingsAt(folder, prefix, isClaude ? dirname(folder) : folder, names))
      files.set(file, text);
  }

  walk(top, '', false);
  // Links come last, so that a folder that is reached twice keeps its real path.
  for (const link of linked) walk(...link);

  return withProject(top, files, isShared);
}

/** Whether a folder holds an agent or a skill, sound or not. */
export function hasDefinitions(dir: string): boolean {
  if (!isFolder(dir)) return false;
  const { agents, skills } = layOut(readFolder(dir));
  return agents.length + skills.length > 0;
}

/** Whether a project has a CLAUDE.md or settings, for which its `.claude` folder is read even with no agent in it. */
export const hasProjectRules = (project: string): boolean =>
  [
    'CLAUDE.md',
    LOCAL_INSTRUCTIONS,
    ...['CLAUDE.md', 'rules', ...SETTINGS_FILES].map((name) => join('.claude', name)),
  ].some((file) => existsSync(join(project, file)));

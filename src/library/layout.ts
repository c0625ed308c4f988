// What each file in a folder is, and whose, from its path and its frontmatter.
import { basename, dirname } from 'node:path/posix';
import { textOf } from '../json.ts';
import { nearest } from './nearest.ts';
import { openSource, type Source } from './source.ts';

export interface Placed {
  source: Source;
  /** A folder; the empty name is the whole agents folder. */
  team: string;
  /** What it is called if it gives no name. */
  stem: string;
}

export interface PlacedSkill extends Placed {
  command: boolean;
  files: Record<string, string>;
}

export interface Layout {
  agents: Placed[];
  skills: PlacedSkill[];
  /** CLAUDE.md files and rules, the outermost first, each with the folder that it governs. */
  instructions: { file: string; text: string; folder: string }[];
  /** The .mcp.json files, the outermost first. */
  serverFiles: { file: string; text: string; folder: string }[];
  /** Claude Code's settings and a plugin's hooks, each after those that it overrides. */
  settingsFiles: { file: string; text: string; folder: string }[];
  notes: Placed[];
}

export const SERVER_FILE = '.mcp.json';
/** Stands for the project around a `.claude` folder, as a module's path cannot hold `..`. */
export const OUTER = '.outer';

/** The CLAUDE.md of the project around any other folder. It is for the main conversation, and not for that folder's agents. */
export const MAIN_INSTRUCTIONS = `${OUTER}/main.md`;
/** Stands for the project that a command is run in, where the agents folder lies outside it. */
export const CURRENT = '.current';
export const SETTINGS_FILES = ['settings.json', 'settings.local.json'];
export const LOCAL_INSTRUCTIONS = 'CLAUDE.local.md';
/** Stands for the text of a skill's file that cannot be bundled. */
export const NOT_LOADED = 'This file is not loaded, as it is over 4 MB, is not text or may be a key.';
export const PLUGIN_HOOKS = 'hooks/hooks.json';

/** A file's path as a person knows it. */
export const shownPath = (file: string): string =>
  file.replace(MAIN_INSTRUCTIONS, `${OUTER}/CLAUDE.md`).replaceAll(`${OUTER}/`, '../').replace(`${CURRENT}/`, './');

/** The paths by which a project's rules may know a file of its agents folder. */
export const projectPathsOf = (file: string): string[] => [file, `.claude/${file}`, `agents/${file}`];

const isPluginHooks = (path: string) => `/${path}`.endsWith(`/${PLUGIN_HOOKS}`) && roomOf(path).room !== 'skills';
const isSettings = (path: string) =>
  SETTINGS_FILES.includes(basename(path)) && ['.', '.claude'].includes(basename(dirname(path)));

export const isMarkdown = (path: string): boolean => /\.(md|markdown)$/i.test(path);
export const isSkillFile = (path: string): boolean => basename(path).toLowerCase() === 'skill.md';
const isWithin = (path: string, folder: string): boolean => !folder || `${path}/`.startsWith(`${folder}/`);

const PAPERWORK = /^(README|LICEN[CS]E|CHANGELOG|CONTRIBUTING|NOTICE|AGENTS|readme)\b/;
const foldersOf = (path: string) =>
  path
    .split('/')
    .slice(0, -1)
    .filter((folder) => !['.claude', OUTER, CURRENT].includes(folder));
const stemOf = (path: string) => basename(path).replace(/\.\w+$/, '');

/** The first of Claude Code's own folders on a path: its name, what holds it, and what is below it. */
function roomOf(path: string) {
  const folders = foldersOf(path);
  const at = folders.findIndex((folder) => /^(agents|skills|commands|rules|output-styles)$/.test(folder));
  return { room: folders[at], home: folders.slice(0, at).join('/'), below: folders.slice(at + 1) };
}

function looksLikeAgent({ file, data, failure, text }: Source): boolean {
  const written = failure
    ? [...text.slice(0, 4000).matchAll(/^\s*([\w-]+)\s*[:：]/gm)].map((match) => match[1] ?? '')
    : Object.keys(data);
  const has = (...keys: string[]) => written.some((key) => nearest(key, keys));
  if (PAPERWORK.test(basename(file))) return has('name') && has('description');
  if (written.some((key) => ['title', 'date', 'layout'].includes(key))) return has('name') || has('steps');
  return has('name', 'description', 'tools', 'model', 'steps') || (failure !== undefined && text.includes('\0'));
}

function teamFinder(agents: Source[]): (path: string) => string {
  const isOneTeam = agents.some(({ file, failure }) => !failure && !foldersOf(file).length);
  const rooms = agents.map(({ file }) => roomOf(file)).filter(({ room }) => room === 'agents');
  const homes = [...new Set(rooms.map(({ home }) => home))].toSorted((a, b) => b.length - a.length);
  return (path) => {
    if (isOneTeam) return '';
    const [first = ''] = foldersOf(path);
    return homes.find((home) => isWithin(path, home)) ?? (['skills', 'commands'].includes(first) ? '' : first);
  };
}

export function settingsIn(files: Map<string, string>): Layout['settingsFiles'] {
  const rank = (file: string) =>
    foldersOf(file).length * 100 - file.split(OUTER).length * 2 + Number(file.endsWith('.local.json'));
  return [...files]
    .filter(([file]) => isSettings(file) || isPluginHooks(file))
    .map(([file, text]) => ({ file, text, folder: foldersOf(isSettings(file) ? file : dirname(file)).join('/') }))
    .toSorted((a, b) => rank(a.file) - rank(b.file));
}

export function layOut(files: Map<string, string>): Layout {
  const layout: Layout = {
    agents: [],
    skills: [],
    instructions: [],
    serverFiles: [],
    settingsFiles: settingsIn(files),
    notes: [],
  };
  const bundles = new Map(
    [...files.keys()].filter(isSkillFile).map((file) => [dirname(file), new Map<string, string>()]),
  );
  const bundleFolderOf = (path: string): string | undefined =>
    path === '.' ? undefined : bundles.has(dirname(path)) ? dirname(path) : bundleFolderOf(dirname(path));

  for (const [file, text] of files) {
    if (isSettings(file) || file === MAIN_INSTRUCTIONS) continue;
    if (basename(file) === SERVER_FILE) {
      layout.serverFiles.push({ file, text, folder: foldersOf(file).join('/') });
      continue;
    }
    const { room, home, below } = roomOf(file);
    const folder = isSkillFile(file) ? undefined : bundleFolderOf(file);
    // Under skills/, all beside a SKILL.md is its own. Elsewhere it may lie among agents.
    if (folder && (room === 'skills' || !isMarkdown(file) || !looksLikeAgent(openSource(file, text)))) {
      bundles.get(folder)?.set(folder === '.' ? file : file.slice(folder.length + 1), text);
      continue;
    }
    if (!isMarkdown(file) || room === 'output-styles') continue;
    const source = openSource(file, text);
    const placed = { source, team: '', stem: stemOf(file) };
    if (isSkillFile(file)) {
      layout.skills.push({ ...placed, stem: basename(dirname(file)), command: false, files: {} });
    } else if (['CLAUDE.md', LOCAL_INSTRUCTIONS].includes(basename(file))) {
      const governed = room === 'agents' && !below.length ? home : foldersOf(file).join('/');
      layout.instructions.push({ file, text, folder: governed });
    } else if (
      room === 'commands' &&
      !PAPERWORK.test(placed.stem) &&
      !('tools' in source.data || 'steps' in source.data)
    ) {
      layout.skills.push({ ...placed, stem: [...below, placed.stem].join(':'), command: true, files: {} });
    } else if (room === 'rules' && !('name' in source.data)) {
      const paths = [source.data.paths ?? []].flat().map(textOf).join(', ');
      const scope = paths && `These rules are for the files that match ${paths}:\n\n`;
      if (!PAPERWORK.test(placed.stem)) layout.instructions.push({ file, text: scope + source.body, folder: home });
    } else {
      (room !== 'skills' && looksLikeAgent(source) ? layout.agents : layout.notes).push(placed);
    }
  }

  const teamOf = teamFinder(layout.agents.map(({ source }) => source));
  for (const placed of [...layout.agents, ...layout.skills, ...layout.notes]) placed.team = teamOf(placed.source.file);
  for (const skill of layout.skills.filter(({ command }) => !command)) {
    skill.files = Object.fromEntries(bundles.get(dirname(skill.source.file)) ?? []);
  }
  const rank = ({ file, folder }: { file: string; folder: string }) =>
    folder.length * 2 + Number(file.endsWith(LOCAL_INSTRUCTIONS));
  for (const list of [layout.instructions, layout.serverFiles]) list.sort((a, b) => rank(a) - rank(b));
  return layout;
}

/** Whether a folder of the layout, which never names `.claude`, holds a file. */
export const governs = (folder: string, file: string): boolean => isWithin(foldersOf(file).join('/'), folder);

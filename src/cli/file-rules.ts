// The project's rules, held against a file's place on the disk, which its name in a workspace may not show.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative, resolve, sep } from 'node:path';
import type { Library } from '../library/definition.ts';
import { libraryFolder, readFolder } from '../library/folder.ts';
import { loadLibrary } from '../library/load.ts';
import type { Verdict } from '../library/matching.ts';
import { definitionOf } from '../library/reach.ts';
import { machineNamesOf } from '../library/rules.ts';
import { escapedRule, rulesOver, teamOf, verdictOnFile } from '../library/uploads.ts';
import { foldersAbove, isWithin } from './folder-files.ts';

type Use = 'read' | 'write';

/** `places` are a file's absolute paths, through links and not. */
export interface FileRules {
  /** A rule that covers the file, and would miss it as `name`. */
  escaped(on: Use, places: string[], name: string): Verdict | undefined;
  /** What the settings deny to every agent, which a deployment may not know. */
  denied(on: Use, places: string[]): Verdict | undefined;
}

/** For a run of `root`, by the rules of this agents folder. */
export function fileRulesIn(
  folder: string,
  root: string,
  library: Library = loadLibrary(readFolder(folder)),
): FileRules {
  const agent = definitionOf(library, root);
  const rules = rulesOver(library, agent ? teamOf(library, agent) : []);
  const top = resolve(libraryFolder(folder));

  /** A rule may have been written from any of these folders. */
  function pathsOf(file: string, on: Use): string[] {
    if (rules.length === 0) return [];
    const isProject = (one: string) =>
      [process.cwd(), top, dirname(top)].includes(one) || (one !== homedir() && existsSync(join(one, '.claude')));
    const projects = foldersAbove(file).filter(isProject);
    const within = projects.map((one) => relative(one, file));
    // A rule on a machine's path, such as Read(~/**), is for what lies outside the project. A home is no project.
    if (projects.some((one) => !isWithin(one, homedir()))) return within;
    const outside = machineNamesOf(file.replaceAll(sep, '/'), homedir().replaceAll(sep, '/'));
    return [...within, ...outside, ...(on === 'read' ? [relative('.', file)] : [])];
  }

  const pathsAmong = (places: string[], on: Use) => places.flatMap((file) => pathsOf(file, on));
  const denials = library.rules.filter(({ effect }) => effect === 'deny');
  return {
    escaped: (on, places, name) => escapedRule(rules, on, pathsAmong(places, on), name),
    denied: (on, places) => verdictOnFile(denials, on, pathsAmong(places, on)),
  };
}

import type * as z from 'zod';
import type { Problem } from './definition.ts';
import { type Frontmatter, type Path, readFrontmatter } from './frontmatter.ts';

/** A file being read, with the means to report on it. A place is a path in its frontmatter, or a line. */
export interface Source extends Frontmatter {
  file: string;
  text: string;
  problems: Problem[];
  error: (place: Path | number, message: string) => void;
  warn: (place: Path | number, message: string) => void;
}

export function openSource(file: string, text: string): Source {
  const frontmatter = readFrontmatter(text);
  const problems: Problem[] = [];
  const report = (severity: Problem['severity']) => (place: Path | number, message: string) => {
    problems.push({ file, line: typeof place === 'number' ? place : frontmatter.lineOf(place), severity, message });
  };
  return { ...frontmatter, file, text, problems, error: report('error'), warn: report('warning') };
}

/** A field's value. One that is blank is absent; one that does not fit is reported, with the schema's description. */
export function field<Value>(source: Source, key: string, schema: z.ZodType<Value>): Value | undefined {
  const written = source.data[key];
  if (written === undefined || written === null) return undefined;
  const { data, error } = schema.safeParse(written);
  for (const issue of error?.issues ?? []) {
    const path = [key, ...issue.path];
    const place = issue.code === 'unrecognized_keys' ? [...path, ...issue.keys] : path;
    const remedy = schema.description ? ` Write ${schema.description}.` : '';
    source.error(place, `Bad "${path.join('.')}": ${issue.message.replace(/^Invalid \w+: |\.$/g, '')}.${remedy}`);
  }
  return data;
}

/** The line of the body on which `index` falls. */
export const lineInBody = (source: Source, index: number): number =>
  source.bodyLine + source.body.slice(0, Math.max(index, 0)).split('\n').length - 1;

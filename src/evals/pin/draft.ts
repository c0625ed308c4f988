// From judgements to the files of a draft.
import { stringify } from 'yaml';
import type { Agent, Library } from '../../library/definition.ts';
import { domainsOf } from '../../library/domains.ts';
import { readFrontmatter } from '../../library/frontmatter.ts';
import { definitionOf } from '../../library/reach.ts';
import type { RunRecord } from '../records.ts';
import { judgeAgent, type Steps } from './judge.ts';

export interface Pinning {
  agent: Agent;
  /** The model calls that it made, in all the runs. */
  calls: number;
  /** Its new file, or why it stays as it is. */
  outcome: { text: string } | { reason: string };
}

/** Fields that only a model has a use for. */
const FOR_MODELS =
  /^(tools|model|effort|max(Turns|Tokens)|fallbackModel|skills|cache|experimental|initialPrompt|fold)$/;

function rewritten(agent: Agent, original: string, steps: Steps): string {
  const { data } = readFrontmatter(original.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'));
  // `tools` also says where a confined agent may fetch and write, which holds for steps too.
  const confines = (key: string) =>
    key === 'tools' && (domainsOf(agent).length > 0 || agent.rules?.some(({ effect }) => effect === 'only'));
  const kept = Object.entries(data).filter(([key]) => confines(key) || !FOR_MODELS.test(key));
  const fields = { ...Object.fromEntries(kept), steps };
  return `---\n${stringify(fields, { lineWidth: 0, aliasDuplicateObjects: false })}---\n`;
}

/** `load` checks a set of files as `check` does: a draft with an error is no draft. */
export function pin(
  records: RunRecord[],
  files: Map<string, string>,
  load: (files: Map<string, string>) => Library,
): Pinning[] {
  const library = load(files);
  const nodes = Map.groupBy(
    records.flatMap(({ run }) => run.nodes),
    ({ agent }) => agent,
  );
  return [...nodes].flatMap(([name, ran]): Pinning[] => {
    const agent = definitionOf(library, name);
    if (!agent || agent.steps) return [];
    const about = { agent, calls: ran.reduce((calls, { usage }) => calls + usage.calls, 0) };
    const judged = judgeAgent(agent, records, library);
    if ('reason' in judged) return [{ ...about, outcome: judged }];
    const text = rewritten(agent, files.get(agent.file)!, judged.steps);
    const { problems } = load(new Map(files).set(agent.file, text));
    const error = problems.find(({ file, severity }) => file === agent.file && severity === 'error');
    return [{ ...about, outcome: error ? { reason: `its calls are not valid as steps: ${error.message}` } : { text } }];
  });
}

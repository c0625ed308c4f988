import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Fault } from '../../errors.ts';
import { gather } from '../../evals/audit/gather.ts';
import { basisOf, describeSaving, PLAN_MARK, planOf } from '../../evals/audit/plan.ts';
import { readPrompts } from '../../evals/audit/prompts.ts';
import { FEWEST_RUNS } from '../../evals/audit/thresholds.ts';
import { audit, type Finding } from '../../evals/audit/verdicts.ts';
import type { RunRecord } from '../../evals/records.ts';
import { readResults } from '../../evals/results.ts';
import { dollars } from '../../format.ts';
import type { Agent, Library } from '../../library/definition.ts';
import { definitionOf, whyUnknown } from '../../library/reach.ts';
import { defineCommand, listing } from '../command.ts';
import { libraryIn } from '../definitions.ts';
import { JSON_OUTPUT, numberFlag, PLACE } from '../options.ts';
import { oneLine, print, printJson, tell } from '../output.ts';
import { folderOf, quoted, type Session, withSession } from '../place.ts';
import { localRoster } from '../root.ts';
import { checkOut } from '../save.ts';
import { readSettings } from '../settings.ts';

const PLAN = 'PLAN.md';

function planFile(out: string | undefined): string {
  checkOut(out ?? PLAN);
  const file =
    out === undefined || statSync(out, { throwIfNoEntry: false })?.isDirectory() ? join(out ?? '', PLAN) : out;
  if (existsSync(file) && !readFileSync(file, 'utf8').includes(PLAN_MARK))
    throw new Fault(`${file} is not a plan that audit wrote, so it stays. Name another file with --out.`);
  return file;
}

/** An agent, a skill, or a team that has one agent at its top. */
function rootNamed(library: Library, folder: string, name: string): Agent {
  const team = [...library.agents.values()].filter((agent) => agent.team === name);
  const called = new Set(team.flatMap((agent) => (agent.delegatesOnlyAsRoot ? [] : agent.children)));
  const [top, rival] = team.filter((agent) => !called.has(agent.name) && agent.tools.includes('Agent'));
  const root = definitionOf(library, name) ?? definitionOf(library, `/${name}`) ?? (rival ? undefined : top);
  // It throws if the files have errors.
  localRoster(library, folder).inputsOf(root?.name ?? name);
  if (root) return root;
  const names = team.map((agent) => agent.name).join(', ');
  throw new Fault(names ? `Name the root to audit. ${name} has ${names}.` : whyUnknown(library, name), 'not_found');
}

function onlyRootOf(records: RunRecord[], notes: string[]): string {
  const roots = [...new Set(records.map(({ run }) => run.agent))];
  if (roots.length === 1) return roots[0]!;
  throw new Fault(
    roots.length
      ? `These are runs of ${roots.join(', ')}. Name one to audit.`
      : ['There is no run to audit.', ...notes].join(' '),
  );
}

function commandsFor(
  { agent, verdict, runs }: Finding,
  library: Library,
  root: Agent,
  folder: string,
  hint: Session['hint'],
) {
  const agents = `--agents ${quoted(relative('.', folder) || '.')}`;
  if (verdict === 'pin') return [hint(`pin ${runs.slice(0, 2 * FEWEST_RUNS).join(' ')} ${agents}`)];
  if (verdict !== 'fold' || !library.agents.has(agent)) return [];
  const evaluate = ['edaha eval', root.team && quoted(root.team), agents].filter(Boolean).join(' ');
  const after = quoted(`fold-${agent}`);
  return [
    `${evaluate} --out before`,
    `${evaluate} --out ${after} --fold ${quoted(agent)}`,
    `edaha compare before ${after}`,
  ];
}

export default defineCommand({
  usage: '[ROOT]',
  about: `Judges each sub-agent of an agent, a skill or a team from its definition and from recorded runs, and writes a plan:
keep, as-tool, merge, fold or pin, with the evidence. It is free, unless you ask for --prompts.

  edaha audit desk                    its recent runs
  edaha audit --results before        the trials of an eval`,
  options: {
    run: { type: 'string', multiple: true, value: 'IDS', help: 'Use these runs, as a,b' },
    results: { type: 'string', multiple: true, value: 'DIR', help: "Use an eval's trials; repeat it to weigh a fold" },
    last: { type: 'string', value: 'N', help: "Use the root's newest runs (default: 100, if no others are given)" },
    prompts: { type: 'boolean', help: 'Pay a model to read the prompts for contradictions and hard rules' },
    budget: { type: 'string', value: 'USD', help: 'The most that --prompts may spend (default: 1)' },
    out: { type: 'string', value: 'FILE', help: `Where the plan goes (default: ${PLAN})` },
    ...JSON_OUTPUT,
    ...PLACE,
  },
  async run(values, [name]) {
    const asked = (values.run ?? []).flatMap((ids) => ids.match(/[^\s,]+/g) ?? []);
    const evals = (values.results ?? []).map(readResults);
    const last =
      numberFlag('last', values.last, { least: 1, most: 10_000 }) ?? (asked.length || evals.length ? 0 : 100);
    const budget = numberFlag('budget', values.budget, { whole: false }) ?? 1;
    if (!name && last) throw new Fault('Name the agent to audit, or give runs with --run or --results.');
    if (values.prompts && values.rehearse)
      throw new Fault('--prompts needs a real model, and cannot go with --rehearse.');
    if (values.prompts && !values.url && !readSettings().ANTHROPIC_API_KEY)
      throw new Fault('ANTHROPIC_API_KEY is not set, and --prompts needs it.');
    const file = planFile(values.out);
    const folder = folderOf(values);
    const library = await libraryIn(folder);
    const named = name === undefined ? undefined : rootNamed(library, folder, name);

    const place = values.url ? { ...values, agents: undefined } : values;
    return withSession(place, values.prompts ? 'run' : 'look', async ({ client, hint }) => {
      const recent = named && last ? await client.runs({ agent: named.name, limit: last }) : [];
      const results = evals.flatMap((one) => one.results);
      const { records, notes } = await gather(
        client,
        asked,
        recent.map(({ id }) => id),
        results,
      );
      const root = named ?? rootNamed(library, folder, onlyRootOf(records, notes));
      const own = records.filter(({ run }) => run.agent === root.name);
      if (own.length < records.length) notes.push(`Left out: ${records.length - own.length} with another root.`);
      notes.push(...evals.flatMap((one) => one.notes));

      const found = audit(library, root.name, own);
      const reading = values.prompts ? await readPrompts(client, library, root, budget) : undefined;
      const commands = (finding: Finding) => commandsFor(finding, library, root, folder, hint);
      writeFileSync(file, planOf(found, { notes, reading, commandsFor: commands }));

      const verdictOf = ({ verdict, saving }: Finding) =>
        saving ? `${verdict}: should save ${describeSaving(saving)}` : verdict;
      if (values.json) printJson({ ...found, notes, prompts: reading });
      else print(listing(found.findings.map((finding) => [oneLine(finding.agent), verdictOf(finding)])));
      tell([...basisOf(found), ...notes].join('\n'));
      if (reading)
        tell(
          'error' in reading
            ? `The prompts could not be read. ${reading.error}`
            : `Reading the prompts cost ${dollars(reading.usd)}.`,
        );
      tell(`The evidence is in ${file}.`);
      return reading && 'error' in reading ? 3 : 0;
    });
  },
});

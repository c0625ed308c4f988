// Whether an eval's trials went worse when an agent was folded into its caller.
import type { Agent } from '../../library/definition.ts';
import { bothSides } from '../compare/groups.ts';
import { discoveries, type Sides, type Tally, tallyOf, testPasses } from '../compare/statistics.ts';
import type { RunRecord } from '../records.ts';

export interface Trial {
  /** The same for trials of the same case. */
  script: string;
  name: string;
  passed: boolean;
}

export type GradedRecord = RunRecord & { trial?: Trial | undefined };

export interface FoldTest {
  /** Apart, then folded. */
  tallies: Sides<Tally>;
  /** The cases that passed less often folded. */
  fell: string[];
  /** By more than chance, over all the cases or in one. */
  worse: boolean;
}

const isFoldedIn = ({ details }: RunRecord, { name, body }: Agent) =>
  details.values().some(({ system }) => system.includes(`# Skill: ${name}\n`) && system.includes(body));

const talliesOf = (sides: Sides<GradedRecord[]>) =>
  bothSides(sides, (side) => tallyOf(side.map(({ trial }) => trial!)));

/** Undefined unless some case was tried both ways. */
export function foldTestOf(agent: Agent, records: GradedRecord[]): FoldTest | undefined {
  const graded = records.filter(({ trial }) => trial);
  const cases = [...Map.groupBy(graded, ({ trial }) => trial!.script).values()].flatMap((all) => {
    const { apart, folded } = Object.groupBy(all, (record) => (isFoldedIn(record, agent) ? 'folded' : 'apart'));
    if (!apart || !folded) return [];
    return { name: all[0]!.trial!.name, apart, folded, tallies: talliesOf([apart, folded]) };
  });
  if (!cases.length) return undefined;
  const tests = cases.map(({ tallies }) => testPasses([tallies]));
  const overall = cases.length > 1 ? [testPasses(cases.map(({ tallies }) => tallies))] : [];
  return {
    tallies: talliesOf([cases.flatMap(({ apart }) => apart), cases.flatMap(({ folded }) => folded)]),
    fell: cases.filter((_, at) => tests[at]!.shift < -1e-9).map(({ name }) => name),
    worse: [...discoveries([...tests, ...overall])].some(({ shift }) => shift < 0),
  };
}

export function describeFoldTest({ tallies: [apart, folded], fell, worse }: FoldTest): string {
  const passes = `Folded, ${folded.passes} of ${folded.trials} trials passed, against ${apart.passes} of ${apart.trials}.`;
  if (!fell.length) return passes;
  return `${passes} Fewer passed in ${fell.join(', ')}, ${worse ? 'by more than chance' : 'which may be chance: run more trials'}.`;
}

// From definitions and records to a verdict on each agent. No rule looks at a name.
import { count } from '../../format.ts';
import type { Agent, Library } from '../../library/definition.ts';
import { folded, foldWarnings } from '../../library/fold.ts';
import { definitionOf } from '../../library/reach.ts';
import { judgeAgent } from '../pin/judge.ts';
import type { RunRecord } from '../records.ts';
import { describeFoldTest, foldTestOf, type GradedRecord } from './confusion.ts';
import { fixedGrounds, groundsInFiles, groundsInRecords, heavyReading, lackOfGrounds } from './grounds.ts';
import { hopsIn, runsOf } from './hops.ts';
import { type Relay, relaysAmong } from './relays.ts';
import { type Role, rolesUnder } from './roles.ts';
import { type Saving, savingOfHops, savingOfPin } from './savings.ts';
import { FEWEST_RUNS, USUALLY } from './thresholds.ts';

export interface Finding {
  agent: string;
  verdict: 'keep' | 'as-tool' | 'merge' | 'fold' | 'pin' | 'undecided';
  /** The runs that it rests on. */
  runs: string[];
  evidence: string[];
  /** The callers to fold it into, or the sibling to merge it with. */
  into?: string[];
  saving?: Saving;
  risks?: string[];
}

export interface Audit {
  root: string;
  /** How many runs counted, and how many did not as they were rehearsals. */
  runs: number;
  rehearsals: number;
  findings: Finding[];
  relays: Relay[];
}

function pinOf(agent: Agent, records: RunRecord[], library: Library): Finding | undefined {
  const done = records.filter(({ run }) => run.status === 'done' && Object.hasOwn(run.usageByAgent, agent.name));
  if (agent.handoff || done.length < FEWEST_RUNS || !('steps' in judgeAgent(agent, done, library))) return undefined;
  return {
    agent: agent.name,
    verdict: 'pin',
    runs: done.map(({ run }) => run.id),
    evidence: [`In ${count(done.length, 'run')} it made the same calls, by name, with no sign of that day's data.`],
    saving: savingOfPin(agent.name, done),
    risks: ['Runs that met the same data cannot show what it would do with other data.'],
  };
}

function risksOfFold(library: Library, { agent, callers }: Role): string[] {
  return callers.flatMap((caller) => [
    ...foldWarnings(library, caller, agent),
    ...(agent.model === 'inherit' || agent.model === caller.model
      ? []
      : [`Its work would move from ${agent.model} to the model of ${caller.name}.`]),
  ]);
}

function findingOn(role: Role, library: Library, records: GradedRecord[], pins: Map<string, Finding>): Finding {
  const { agent, callers, hops, outdated } = role;
  const about = { agent: agent.name, runs: [...runsOf(hops)] };
  const fixed = fixedGrounds(agent, hops);
  if (fixed.length) return { ...about, verdict: 'keep', evidence: fixed };

  const test = foldTestOf(agent, records);
  const tested = test ? [describeFoldTest(test)] : [];
  const grounds = [
    ...new Set(callers.flatMap((caller) => groundsInFiles(library, agent, caller))),
    ...callers.flatMap(({ name }) =>
      pins.has(name) ? `Once ${name} is pinned, there is no model to fold it into.` : [],
    ),
    ...(test?.worse ? tested : []),
  ];
  if (about.runs.length < FEWEST_RUNS) {
    const lack = `It finished in ${count(about.runs.length, 'run')}, and a verdict from records needs ${FEWEST_RUNS}.`;
    const stale = outdated ? [`Left out: ${count(outdated, 'start')} from before its prompt changed.`] : [];
    return { ...about, verdict: grounds.length ? 'keep' : 'undecided', evidence: [...grounds, lack, ...stale] };
  }

  const reading = heavyReading(hops);
  const evidence = [...reading, ...groundsInRecords(hops), ...grounds];
  if (evidence.length) return { ...about, verdict: reading.length ? 'as-tool' : 'keep', evidence };
  return {
    ...about,
    verdict: 'fold',
    evidence: [...lackOfGrounds(hops), ...tested],
    into: callers.map(({ name }) => name),
    saving: savingOfHops(hops),
    risks: risksOfFold(library, role),
  };
}

/** Two siblings that could each be folded, and are one job under two names. */
function mergeOf(library: Library, role: Role, other: Role): Finding | undefined {
  const [runs, theirs] = [runsOf(role.hops), runsOf(other.hops)];
  const [tools, theirTools] = [new Set(role.agent.tools), new Set(other.agent.tools)];
  const [together, shared] = [runs.intersection(theirs), tools.intersection(theirTools)];
  const caller = role.callers.find((one) => other.callers.includes(one));
  const isOneJob =
    role.agent.model === other.agent.model &&
    !groundsInFiles(library, role.agent, other.agent).length &&
    !groundsInFiles(library, other.agent, role.agent).length &&
    shared.size >= Math.max(1, USUALLY * tools.union(theirTools).size) &&
    together.size >= Math.max(FEWEST_RUNS, USUALLY * runs.union(theirs).size);
  if (!caller || !isOneJob) return undefined;
  const oneHopEach = new Map(role.hops.filter(({ run }) => together.has(run)).map((hop) => [hop.run, hop]));
  return {
    agent: role.agent.name,
    verdict: 'merge',
    runs: [...together],
    evidence: [
      `${caller.name} started both it and ${other.agent.name} in ${together.size} of the ${count(runs.union(theirs).size, 'run')} that had either.`,
      `They have the same model, and both have ${[...shared].join(', ')}.`,
    ],
    into: [other.agent.name],
    saving: savingOfHops([...oneHopEach.values()]),
  };
}

/** `given` are ended runs of `rootName`, which the library must define. */
export function audit(files: Library, rootName: string, given: GradedRecord[]): Audit {
  const records = given.filter(({ run }) => !run.rehearsal);
  const { library } = folded(files, rootName, []);
  const root = definitionOf(library, rootName)!;
  const hops = records.flatMap(hopsIn);
  const roles = rolesUnder(library, root, hops);

  const pinnable = [root, ...roles.map(({ agent }) => agent)].flatMap((agent) => pinOf(agent, records, library) ?? []);
  const pins = new Map(pinnable.map((finding) => [finding.agent, finding]));
  const first = new Map(
    roles.map((role) => [role, pins.get(role.agent.name) ?? findingOn(role, library, records, pins)]),
  );
  const foldable = new Set(roles.filter((role) => first.get(role)!.verdict === 'fold'));
  const mergeFor = (role: Role) =>
    foldable.has(role)
      ? [...foldable].flatMap((other) => (other !== role && mergeOf(library, role, other)) || [])[0]
      : undefined;

  return {
    root: root.name,
    runs: records.length,
    rehearsals: given.length - records.length,
    findings: [pins.get(root.name) ?? [], roles.map((role) => mergeFor(role) ?? first.get(role)!)].flat(),
    relays: relaysAmong(hops),
  };
}

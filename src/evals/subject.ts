// The agents under test, and their cases, checked before anything is paid for.
import { libraryIn } from '../cli/definitions.ts';
import { deploymentOf, type Place } from '../cli/place.ts';
import { localRoster, remoteRoster } from '../cli/root.ts';
import { agentsFolder, readSettings } from '../cli/settings.ts';
import { type Client, createClient } from '../client/index.ts';
import { Fault } from '../errors.ts';
import { hashOf } from '../hash.ts';
import { describeProblems } from '../library/describe-problems.ts';
import { readText } from '../library/folder.ts';
import { listingOf } from '../library/listing.ts';
import { modelFor, modelsWith, ROOT_MODEL } from '../library/models.ts';
import { shortName } from '../library/names.ts';
import { toolsIn } from '../local/tools.ts';
import { chooseCases, findCases } from './cases/find.ts';
import { readCases } from './cases/read.ts';
import type { Case } from './cases/schema.ts';
import { teamOf } from './cases/team.ts';

async function agentsAt(place: Place, folder: string) {
  if (place.url) {
    const listing = await createClient(deploymentOf(place)).agents();
    return { listing, roster: remoteRoster(listing) };
  }
  const library = await libraryIn(folder);
  return { listing: listingOf(library), roster: localRoster(library, folder) };
}

export async function subjectOf(given: string | undefined, place: Place, only: string[] | undefined, fold: string[]) {
  const folder = agentsFolder(place.agents);
  const file = findCases(given, folder);
  const { listing, roster } = await agentsAt(place, folder);
  const team = teamOf(listing);
  const { cases: all, problems } = readCases(file, readText(file), team);
  // A broken agent file is the likelier cause of what looks wrong in the cases.
  for (const agent of new Set(all.map((script) => script.agent))) roster.inputsOf(agent);
  if (problems.length) throw new Fault(`The cases have mistakes.\n${describeProblems(problems)}`, 'bad_definitions');
  const cases = chooseCases(all, only);

  const roots = [...new Set(cases.map(({ agent }) => agent))];
  const isFolded = (agent: string) => fold.some((name) => shortName(name) === shortName(agent));
  const prompted = new Set(all.filter(({ turns }) => turns[0]).map(({ agent }) => agent));
  const warnings = [
    ...cases
      .filter(({ agent, turns, input }) => prompted.has(agent) && !turns[0] && !input)
      .map(({ id, agent }) => `${id} has no prompt, though other cases of ${agent} have one.`),
    ...roots.flatMap((root) => roster.foldWarnings(root, fold)),
    ...cases.flatMap(({ id, checks }) =>
      checks
        .flatMap((check) => ('ran' in check ? check.ran : 'by' in check ? check.by! : []))
        .filter(isFolded)
        .map((agent) => `A check of ${id} names ${agent}, which does not run once it is folded.`),
    ),
  ];

  const { EDAHA_MODELS, ANTHROPIC_BASE_URL } = readSettings();
  const toolsNow = async () => (place.url ? '' : (await toolsIn(folder)).code);
  const tools = await toolsNow();
  const models = place.url || place.rehearse ? [] : [EDAHA_MODELS, ANTHROPIC_BASE_URL];
  return {
    file,
    folder,
    all,
    cases,
    warnings: new Set(warnings),
    digest: hashOf(JSON.stringify([listing.digest, tools, models])),
    priceOf: ({ agent }: Case) => {
      const { model = 'inherit' } = team.agentNamed(agent) ?? {};
      return modelFor(modelsWith(EDAHA_MODELS), model === 'inherit' ? ROOT_MODEL : model);
    },
    /** Another command, or a deploy, may restart the server with other files. */
    async whyForeign(client: Client) {
      const isSame = (await client.agents()).digest === listing.digest && (await toolsNow()) === tools;
      return isSame ? undefined : 'The agent files changed while it ran.';
    },
  };
}

export type Subject = Awaited<ReturnType<typeof subjectOf>>;

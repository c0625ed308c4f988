import { createClient } from '../../client/index.ts';
import { defineCommand } from '../command.ts';
import { libraryIn } from '../definitions.ts';
import { readInputs } from '../inputs.ts';
import { DETACH, FOLD, LIMITS, limitsFrom, PLACE, RESULT } from '../options.ts';
import { checkResultOptions, conduct } from '../outcome.ts';
import { tell } from '../output.ts';
import { deploymentOf, type Place, withSession } from '../place.ts';
import { chooseRoot, localRoster, remoteRoster } from '../root.ts';
import { agentsFolder, readSettings } from '../settings.ts';
import { readUploads } from '../uploads.ts';

const REHEARSAL = 'This is a rehearsal: a stand-in model and sample feeds, with no network and no charge.';

async function rosterAt(place: Place) {
  if (place.url) return remoteRoster(await createClient(deploymentOf(place)).agents());
  const folder = agentsFolder(place.agents);
  return localRoster(await libraryIn(folder), folder);
}

export default defineCommand({
  usage: 'AGENT [PROMPT...]',
  about: `Runs an agent and prints its report. No server needs starting first. Ctrl-C cancels the run.

  edaha run reviewer "Check the plan" --file plan.md
  edaha run /research "heat pumps" --detach     a skill, left running
  edaha run "Compare these drafts"              no agent named: \`main\` picks them

Exit codes: 0 done, 1 failed or cancelled, 2 bad usage or definitions, 3 partial.`,
  options: {
    input: {
      type: 'string',
      multiple: true,
      value: 'K=V',
      help: 'An input, read by its type; a list is a,b,c or JSON',
    },
    file: { type: 'string', multiple: true, value: 'PATH', help: "Put a file or a folder in the run's workspace" },
    deliver: { type: 'boolean', help: "Also send the report to the agent's `deliver` list" },
    trial: { type: 'boolean', help: 'Use neither the cache nor the memory of seen items' },
    ...RESULT,
    ...DETACH,
    ...FOLD,
    ...LIMITS,
    ...PLACE,
    'rehearse-if-no-key': { type: 'boolean', help: 'Rehearse unless ANTHROPIC_API_KEY is set' },
  },
  async run(values, args) {
    const lacksKey = values['rehearse-if-no-key'] && !values.url && !readSettings().ANTHROPIC_API_KEY;
    const place = { ...values, rehearse: values.rehearse || lacksKey };
    const limits = limitsFrom(values);
    const roster = await rosterAt(place);
    const { agent, prompt, fields } = chooseRoot(args, roster);
    const { fold = [] } = values;
    for (const warning of roster.foldWarnings(agent, fold)) tell(`Warning: ${warning}`);
    const input = readInputs(values.input ?? [], fields);
    const files = readUploads(values.file ?? [], values.state);
    checkResultOptions(values);

    if (!place.url) place.agents = agentsFolder(place.agents);
    if (place.rehearse) tell(REHEARSAL);
    const code = await withSession(place, 'run', (session) =>
      conduct(session, values, () =>
        session.client.start({
          agent,
          prompt,
          input,
          limits,
          fold,
          files,
          deliver: values.deliver,
          trial: values.trial,
        }),
      ),
    );
    if (lacksKey) tell('That was a rehearsal. To go live, set ANTHROPIC_API_KEY, in the environment or in .dev.vars.');
    return code;
  },
});

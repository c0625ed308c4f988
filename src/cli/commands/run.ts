import { createClient } from '../../client/index.ts';
import { Fault, messageOf } from '../../errors.ts';
import { MAIN } from '../../library/built-in.ts';
import type { Library } from '../../library/definition.ts';
import { STDIN_FILE } from '../../workspace/uploads.ts';
import { defineCommand } from '../command.ts';
import { libraryIn } from '../definitions.ts';
import { fileRulesIn } from '../file-rules.ts';
import { readInputs } from '../inputs.ts';
import { ATTENDANCE, DETACH, FOLD, isUnattended, LIMITS, limitsFrom, PLACE, RESULT, timeZoneFrom } from '../options.ts';
import { checkResultOptions, conduct } from '../outcome.ts';
import { tell } from '../output.ts';
import { deploymentOf, type Place, rememberFolder, withSession } from '../place.ts';
import { chooseRoot, localRoster, remoteRoster, type Roster } from '../root.ts';
import { agentsFolder, projectFolder, readSettings } from '../settings.ts';
import { rememberSources } from '../sources.ts';
import { readPiped, withPiped } from '../stdin.ts';
import { readUploads } from '../uploads.ts';

const REHEARSAL = 'This is a rehearsal: a stand-in model and sample feeds, with no network and no charge.';

interface Found {
  roster: Roster;
  chosen: ReturnType<typeof chooseRoot>;
  folder?: string;
  library?: Library;
}

async function rootIn(folder: string, args: string[]): Promise<Found> {
  const library = await libraryIn(folder);
  const roster = localRoster(library, folder);
  return { roster, chosen: chooseRoot(args, roster), folder, library };
}

async function rootAt(place: Place, args: string[]): Promise<Found> {
  if (place.url) {
    const roster = remoteRoster(await createClient(deploymentOf(place)).agents());
    return { roster, chosen: chooseRoot(args, roster) };
  }
  const found = await rootIn(agentsFolder(place.agents), args);
  if (found.chosen.agent !== MAIN) return found;
  // A project that has rules and no agents is `main`'s, and leaves other names to the shipped teams.
  const project = projectFolder(place.agents);
  return project === found.folder ? found : rootIn(project, args);
}

export default defineCommand({
  usage: 'AGENT [PROMPT...]',
  about: `Runs an agent and prints its report. No server needs starting first. Ctrl-C cancels the run.

  edaha run reviewer "Check the plan" --file plan.md
  git diff | edaha run reviewer "Review this"   piped input is the file stdin.txt
  edaha run /research "heat pumps" --detach     a skill, left running
  edaha run "Compare these drafts"              no agent named: \`main\` picks them

Exit codes: 0 done, 1 failed or cancelled, 2 bad usage or definitions, 3 partial, 4 a conflict in --out.`,
  options: {
    input: {
      type: 'string',
      multiple: true,
      value: 'K=V',
      help: 'An input, read by its type; a list is a,b,c or JSON',
    },
    file: { type: 'string', multiple: true, value: 'PATH', help: "Put a file or a folder in the run's workspace" },
    stdin: { type: 'boolean', help: 'Wait for piped input, however long it takes to begin' },
    'no-stdin': { type: 'boolean', help: 'Leave stdin unread' },
    timezone: { type: 'string', value: 'ZONE', help: "Area/City or UTC, for the date (default: this machine's)" },
    ...ATTENDANCE,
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
    const timezone = timeZoneFrom(values.timezone);
    const unattended = isUnattended(place);
    if (values.stdin && values['no-stdin']) throw new Fault('Give --stdin or --no-stdin, not both.');
    const { roster, chosen, folder, library } = await rootAt(place, args);
    const { agent, prompt, fields } = chosen;
    const { fold = [], deliver, trial } = values;
    const warnings = roster.warnings(agent);
    if (warnings) tell(warnings);
    for (const warning of roster.foldWarnings(agent, fold)) tell(`Warning: ${warning}`);
    const input = readInputs(values.input ?? [], fields);
    const unused = prompt.trim() && roster.promptWarning(agent);
    const names = Object.keys(fields).join(', ');
    if (unused) tell(`Warning: ${unused}${names && ` It takes --input NAME=VALUE for: ${names}.`}`);
    const rules = values.file && fileRulesIn(folder ?? projectFolder(), agent, library);
    const { files, sources } = readUploads(values.file ?? [], { state: values.state, rules, isRemote: !folder });
    checkResultOptions(values);
    const piped = await readPiped(values['no-stdin'] ? false : values.stdin);
    const task = withPiped(piped.text, { agent, prompt, files }, roster.mayRead(agent, STDIN_FILE));

    if (place.rehearse) tell(REHEARSAL);
    let missedInput = false;
    const code = await withSession({ ...place, agents: folder }, 'run', (session) =>
      conduct(session, values, async () => {
        const id = await session.client.start({
          agent,
          ...task,
          input,
          limits,
          fold,
          deliver,
          trial,
          timezone,
          unattended,
        });
        if (folder) rememberFolder(place, id, folder);
        rememberSources(session.state, id, sources);
        const stop = () => {
          missedInput = true;
          tell('Input came on stdin after all, so this run, which lacks it, is cancelled. Run it again with --stdin.');
          return session.client.cancel(id);
        };
        piped.late?.then(stop).catch((error: unknown) => tell(messageOf(error)));
        return id;
      }),
    );
    if (lacksKey) tell('That was a rehearsal. To go live, set ANTHROPIC_API_KEY, in the environment or in .dev.vars.');
    return missedInput ? 1 : code;
  },
});

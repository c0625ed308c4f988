import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Client } from '../../client/index.ts';
import { modelName } from '../../format.ts';
import type { Problem } from '../../library/definition.ts';
import type { ScheduleView } from '../../schedules/view.ts';
import { folded, termsOf } from '../../search.ts';
import { useLoad, useTitle, visible } from '../hooks.ts';
import { Await, Empty, Facts, Notice, Tags, Text, When } from '../parts/basics.tsx';
import { Icon } from '../parts/icon.tsx';
import { fileLink, libraryLink, runLink, runsLink } from '../route.ts';
import { entriesOf, type Entry } from './entries.ts';
import { StartForm } from './start.tsx';

type Agents = Awaited<ReturnType<Client['agents']>>;

const REFRESH_MS = 2000;

const Findings = ({ problems }: { problems: Problem[] }) =>
  problems.map(({ file, line, severity, message }) => (
    <Notice tone={severity === 'error' ? 'bad' : 'warn'}>
      <code>
        {file}:{line}
      </code>{' '}
      <Text>{message}</Text>
    </Notice>
  ));

/** What stops an agent or bears on it: its own file's findings, and errors in what all agents share, such as tools.ts. */
const findingsOf = ({ file: own }: Entry, problems: Problem[]) =>
  problems.filter(({ file, severity }) => file === own || (severity === 'error' && !/\.md$/i.test(file)));

function Flag({ problems }: { problems: Problem[] }) {
  if (problems.length === 0) return null;
  const isError = problems.some(({ severity }) => severity === 'error');
  return (
    <span class={isError ? 'flag bad' : 'flag warn'} role="img" aria-label={isError ? 'has errors' : 'has warnings'}>
      <Icon name={isError ? 'failed' : 'warning'} />
    </span>
  );
}

interface ShelfProps {
  entries: Entry[];
  problems: Problem[];
  shown?: Entry;
  shownFile?: string;
}

function Shelf({ entries, problems, shown, shownFile }: ShelfProps) {
  const [search, setSearch] = useState('');
  const matches = (text: string) => termsOf(search).every((term) => folded(text).includes(term));
  const found = entries.filter(({ name, description }) => matches(`${name} ${description}`));
  const byFile = Map.groupBy(problems, ({ file }) => file);
  const listed = new Set(entries.map(({ file }) => file));
  // A file that does not load has no entry, and neither have tools.ts and the settings.
  const others = [...byFile].filter(([file]) => !listed.has(file) && matches(file));
  return (
    <nav class="shelf" aria-label="Agents and skills">
      <input
        type="search"
        aria-label="Find an agent"
        placeholder="Find an agent"
        onInput={(event) => setSearch(event.currentTarget.value)}
      />
      {others.length > 0 && (
        <section>
          <h2 class="eyebrow">Files to look at</h2>
          {others.map(([file, findings]) => (
            <a key={file} href={fileLink(file)} aria-current={file === shownFile}>
              <span class="bar">
                <b class="clip">{file}</b>
                <Flag problems={findings} />
              </span>
              <Text class="clip muted">{findings[0]!.message}</Text>
            </a>
          ))}
        </section>
      )}
      {[...Map.groupBy(found, ({ team }) => team)].map(([team, members]) => (
        <section key={team}>
          <h2 class="eyebrow">{team || 'agents'}</h2>
          {members.map((entry) => (
            <a key={entry.name} href={libraryLink(entry.name)} aria-current={entry === shown}>
              <span class="bar">
                <b class="clip">{entry.name}</b>
                <Flag problems={byFile.get(entry.file ?? '') ?? []} />
                {Boolean(entry.schedule?.length) && <span class="tag">scheduled</span>}
                {entry.model && <small class="end muted">{modelName(entry.steps ? null : entry.model)}</small>}
              </span>
              <Text class="clip muted">{entry.description}</Text>
            </a>
          ))}
        </section>
      ))}
      {found.length + others.length === 0 && <p class="hint">Nothing matches.</p>}
    </nav>
  );
}

const Schedule = ({ of: { cron, timezone, next, lastRun, overdue } }: { of: ScheduleView }) => (
  <div>
    <code>{cron}</code> {timezone}, next <When time={next} /> {lastRun && <a href={runLink(lastRun)}>Last run</a>}
    {overdue && (
      <p class="warn">
        Due <When time={overdue.since} /> and not started: <Text>{overdue.reason}</Text>
      </p>
    )}
  </div>
);

function Sheet({ entry, listing: { problems, digest, rehearsal } }: { entry: Entry; listing: Agents }) {
  const { name, description, file, model, steps, tools, schedule = [], deliversTo = [] } = entry;
  return (
    <>
      <div class="bar">
        <h1>{name}</h1>
        <a class="end" href={runsLink({ agent: name })}>
          Its runs
        </a>
      </div>
      <p class="lede">
        <Text>{description}</Text>
      </p>
      {file && (
        <Facts
          of={{
            Model: steps ? 'None: it runs steps' : model,
            Tools: tools?.length ? <Tags names={tools} /> : 'None',
            Schedule: schedule.length > 0 && schedule.map((one) => <Schedule of={one} />),
            'Delivers to': deliversTo.join(', '),
            File: file,
          }}
        />
      )}
      <Findings problems={findingsOf(entry, problems)} />
      {entry.userInvocable === false ? (
        <Notice tone="plain">This skill is for agents to use, and cannot be started.</Notice>
      ) : (
        <StartForm key={name} entry={entry} rehearsal={rehearsal} version={JSON.stringify([digest, problems])} />
      )}
    </>
  );
}

const FileSheet = ({ file, problems }: { file: string; problems: Problem[] }) => (
  <>
    <h1>{file}</h1>
    <Findings problems={problems} />
    {problems.length === 0 && <Notice tone="plain">Nothing is wrong with this file now.</Notice>}
  </>
);

/** An agent whose file has stopped loading is no longer listed, so the errors of such files may be the cause. */
function NoSuchAgent({ name, entries, problems }: { name: string; entries: Entry[]; problems: Problem[] }) {
  const listed = new Set(entries.map(({ file }) => file));
  const errors = problems.filter(({ file, severity }) => severity === 'error' && !listed.has(file));
  if (errors.length === 0) return <Empty title={`There is no agent ${name}`} />;
  return (
    <>
      <h1>{name}</h1>
      <p class="lede">No agent of this name has loaded, and these files have errors.</p>
      <Findings problems={errors} />
    </>
  );
}

interface Choice {
  agent?: string;
  file?: string;
}

function Library({ listing, agent, file }: Choice & { listing: Agents }) {
  const entries = entriesOf(listing);
  const { problems } = listing;
  const chosen = agent ?? file;
  const shown = chosen ? entries.find((entry) => (agent ? entry.name === agent : entry.file === file)) : entries[0];
  const sheet = useRef<HTMLDivElement>(null);
  // Otherwise the whole shelf lies between the chosen agent and its form.
  useLayoutEffect(() => {
    if (!chosen) return;
    document.querySelector('.shelf [aria-current=true]')?.scrollIntoView({ block: 'nearest' });
    sheet.current!.focus();
  }, [chosen]);
  return (
    <div class={chosen ? 'library chosen' : 'library'}>
      <Shelf entries={entries} problems={problems} shown={shown} shownFile={file} />
      <div ref={sheet} class="sheet" key={chosen} tabindex={-1}>
        <div class="stack">
          <a class="back" href={libraryLink()}>
            ← Library
          </a>
          {shown && <Sheet entry={shown} listing={listing} />}
          {!shown && agent && <NoSuchAgent name={agent} entries={entries} problems={problems} />}
          {!shown && file && <FileSheet file={file} problems={problems.filter((problem) => problem.file === file)} />}
        </div>
      </div>
    </div>
  );
}

export function LibraryPage(choice: Choice) {
  // At once on coming back to the tab, which is when files have been edited.
  const load = useLoad((api) => api.agents(), [visible.value], REFRESH_MS);
  useTitle(choice.agent ?? choice.file ?? 'Library');
  return <Await load={load}>{(listing) => <Library listing={listing} {...choice} />}</Await>;
}

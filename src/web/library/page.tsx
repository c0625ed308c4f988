import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { count, modelName } from '../../format.ts';
import type { Problem } from '../../library/definition.ts';
import type { Listing } from '../../library/listing.ts';
import type { ScheduleView } from '../../schedules/view.ts';
import { useLoad, useTitle, visible } from '../hooks.ts';
import { Await, Empty, Facts, Fold, Notice, Tags, Text, When } from '../parts/basics.tsx';
import { Icon } from '../parts/icon.tsx';
import { libraryLink, runLink, runsLink } from '../route.ts';
import { entriesOf, type Entry } from './entries.ts';
import { StartForm } from './start.tsx';

const Findings = ({ problems }: { problems: Problem[] }) =>
  problems.map(({ file, line, severity, message }) => (
    <Notice tone={severity === 'error' ? 'bad' : 'warn'}>
      <code>
        {file}:{line}
      </code>{' '}
      <Text>{message}</Text>
    </Notice>
  ));

function Shelf({ entries, problems, shown }: { entries: Entry[]; problems: Problem[]; shown?: Entry }) {
  const [search, setSearch] = useState('');
  const found = entries.filter(({ name, description }) =>
    `${name} ${description}`.toLowerCase().includes(search.trim().toLowerCase()),
  );
  const flawed = new Set(problems.map(({ file }) => file));
  return (
    <nav class="shelf" aria-label="Agents and skills">
      <input
        type="search"
        aria-label="Find an agent"
        placeholder="Find an agent"
        onInput={(event) => setSearch(event.currentTarget.value)}
      />
      {problems.length > 0 && (
        <Fold title={<span class="warn">{count(problems.length, 'finding')} in the files</span>}>
          <Findings problems={problems} />
        </Fold>
      )}
      {[...Map.groupBy(found, ({ team }) => team)].map(([team, members]) => (
        <section key={team}>
          <h2 class="eyebrow">{team || 'agents'}</h2>
          {members.map((entry) => (
            <a key={entry.name} href={libraryLink(entry.name)} aria-current={entry === shown}>
              <span class="bar">
                <b class="clip">{entry.name}</b>
                {flawed.has(entry.file ?? '') && (
                  <span class="warn" role="img" aria-label="has findings">
                    <Icon name="warning" />
                  </span>
                )}
                {Boolean(entry.schedule?.length) && <span class="tag">scheduled</span>}
                {entry.model && <small class="end muted">{modelName(entry.steps ? null : entry.model)}</small>}
              </span>
              <Text class="clip muted">{entry.description}</Text>
            </a>
          ))}
        </section>
      ))}
      {found.length === 0 && <p class="hint">Nothing matches.</p>}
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

function Sheet({ entry, problems }: { entry: Entry; problems: Problem[] }) {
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
      <Findings problems={problems.filter((problem) => problem.file === file)} />
      {entry.userInvocable === false ? (
        <Notice tone="plain">This skill is for agents to use, and cannot be started.</Notice>
      ) : (
        <StartForm key={name} entry={entry} />
      )}
    </>
  );
}

function Library({ listing, chosen }: { listing: Listing; chosen?: string }) {
  const entries = entriesOf(listing);
  const shown = chosen ? entries.find(({ name }) => name === chosen) : entries[0];
  const sheet = useRef<HTMLDivElement>(null);
  // Otherwise the whole shelf lies between the chosen agent and its form.
  useLayoutEffect(() => {
    if (!chosen) return;
    document.querySelector('.shelf [aria-current=true]')?.scrollIntoView({ block: 'nearest' });
    sheet.current!.focus();
  }, [chosen]);
  return (
    <div class={chosen ? 'library chosen' : 'library'}>
      <Shelf entries={entries} problems={listing.problems} shown={shown} />
      <div ref={sheet} class="sheet" key={shown?.name} tabindex={-1}>
        <div class="stack">
          <a class="back" href={libraryLink()}>
            ← Library
          </a>
          {shown ? (
            <Sheet entry={shown} problems={listing.problems} />
          ) : (
            <Empty title={`There is no agent ${chosen}`} />
          )}
        </div>
      </div>
    </div>
  );
}

export function LibraryPage({ chosen }: { chosen?: string }) {
  // Read again on coming back to the tab, which is when files have been edited.
  const load = useLoad((api) => api.agents(), [visible.value]);
  useTitle(chosen ?? 'Library');
  return <Await load={load}>{(listing) => <Library listing={listing} chosen={chosen} />}</Await>;
}

import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { type Branch, criticalPath, pathTo } from '../../client/tree.ts';
import { folded } from '../../search.ts';
import { useNow } from '../hooks.ts';
import { go, nodeLink, replace, runLink } from '../route.ts';
import type { Live } from './follow.ts';
import { Path } from './path.tsx';
import { Heads, TreeRow } from './row.tsx';
import { mentions, needsALook, rowsOf } from './rows.ts';
import { ROW_HEIGHT, useWindow } from './window.ts';

const FILTERS = { all: 'All', problems: 'Problems', critical: 'Critical path' };
type Filter = keyof typeof FILTERS;

interface Props {
  live: Live;
  selected?: Branch;
}

function Rows({
  live: { run, tree, revision, clock },
  selected,
  filter,
  search,
}: Props & { filter: Filter; search: string }) {
  const root = tree.values().next().value!;
  const [closed, setClosed] = useState(new Set<Branch>());
  const [cursor, setCursor] = useState(selected ?? root);
  const { scroller, first, end, fitting, reveal } = useWindow();
  const now = useNow(run.endedAt === null, 200);
  const critical = useMemo(() => criticalPath(root), [revision]);
  const rows = useMemo(() => {
    const passes = (branch: Branch) =>
      filter === 'all' || (filter === 'critical' ? critical.has(branch) : needsALook(branch.node));
    return rowsOf(root, closed, (branch) => passes(branch) && (!search || mentions(branch.node, search)));
  }, [revision, closed, filter, search]);
  const indexOf = (wanted?: Branch) => rows.findIndex(({ branch }) => branch === wanted);
  const toggle = (branch: Branch) => setClosed(closed.symmetricDifference(new Set([branch])));

  // What a search or a link finds must not stay hidden under a closed row.
  useLayoutEffect(() => setClosed(new Set()), [filter, search]);
  const closedAbove = closed.intersection(new Set(selected?.parent ? pathTo(selected.parent) : []));
  useLayoutEffect(() => {
    if (!selected) return;
    setCursor(selected);
    if (closedAbove.size > 0) setClosed(closed.difference(closedAbove));
  }, [selected]);
  useLayoutEffect(() => {
    if (indexOf(cursor) >= 0) reveal(indexOf(cursor));
  }, [cursor]);

  function moveTo(index: number) {
    const branch = rows[Math.max(0, Math.min(rows.length - 1, index))]?.branch;
    if (!branch) return;
    setCursor(branch);
    if (selected) replace(nodeLink(run.id, branch.node.id));
  }

  function onKeyDown(event: KeyboardEvent) {
    const at = indexOf(cursor);
    const isOpen = cursor.descendants > 0 && !closed.has(cursor);
    const keys: Record<string, () => unknown> = {
      ArrowDown: () => moveTo(at + 1),
      ArrowUp: () => moveTo(at - 1),
      PageDown: () => moveTo(at + fitting - 1),
      PageUp: () => moveTo(at - fitting + 1),
      Home: () => moveTo(0),
      End: () => moveTo(Infinity),
      ArrowRight: () => (isOpen ? moveTo(at + 1) : closed.has(cursor) && toggle(cursor)),
      ArrowLeft: () => (isOpen ? toggle(cursor) : moveTo(indexOf(cursor.parent))),
      Enter: () => go(nodeLink(run.id, cursor.node.id)),
      Escape: () => selected && go(runLink(run.id)),
    };
    if (!keys[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]!();
  }

  const span = { clock, to: run.endedAt ?? now };
  const asking = new Set(run.questions.map(({ node }) => node));
  return (
    <>
      <Heads span={span} />
      <div
        ref={scroller}
        class="rows"
        role="tree"
        aria-label="Nodes"
        aria-activedescendant={`node-${cursor.node.id}`}
        tabindex={0}
        onKeyDown={onKeyDown}
      >
        <div style={{ height: `${rows.length * ROW_HEIGHT}px` }}>
          {rows.slice(first, end).map((row, offset) => (
            <TreeRow
              key={row.branch.node.id}
              row={row}
              index={first + offset}
              span={span}
              open={!closed.has(row.branch)}
              critical={critical.has(row.branch)}
              asking={asking.has(row.branch.node.id)}
              selected={row.branch === selected}
              current={row.branch === cursor}
              onToggle={() => toggle(row.branch)}
              onChoose={() => go(nodeLink(run.id, row.branch.node.id))}
            />
          ))}
        </div>
        {rows.length === 0 && (
          <p class="none">{search ? 'No node matches.' : 'No node has failed, and none has an unverified link.'}</p>
        )}
      </div>
      <div class="bar foot hint">
        <Path run={run.id} branch={cursor} />
        <span class="end keys">Tokens and cost include the nodes below</span>
        <span class="legend">Critical path</span>
      </div>
    </>
  );
}

export function TreeView({ live, selected }: Props) {
  const [filter, setFilter] = useState<Filter>('all');
  const [search, setSearch] = useState('');
  const problems = live.tree.values().reduce((sum, { node }) => sum + Number(needsALook(node)), 0);
  return (
    <section class="tree" aria-label="Tree and timeline">
      <div class="bar wraps tools">
        <div class="segments" role="group" aria-label="Which nodes">
          {Object.entries(FILTERS).map(([name, label]) => (
            <button aria-pressed={name === filter} onClick={() => setFilter(name as Filter)}>
              {label} {name === 'problems' && problems > 0 && <span class="tag bad">{problems}</span>}
            </button>
          ))}
        </div>
        <input
          type="search"
          aria-label="Find a node"
          placeholder="Find a node"
          onInput={(event) => setSearch(folded(event.currentTarget.value).trim())}
        />
      </div>
      <Rows live={live} selected={selected} filter={filter} search={search} />
    </section>
  );
}

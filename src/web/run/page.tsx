import { useTitle } from '../hooks.ts';
import { Empty, Loading, Notice, Problem, Text } from '../parts/basics.tsx';
import { runLink, runsLink, type Tab } from '../route.ts';
import { Cost } from './cost.tsx';
import { Deliveries } from './deliveries.tsx';
import { Files } from './files.tsx';
import { useRun } from './follow.ts';
import { RunHeader } from './header.tsx';
import { NodePanel } from './node.tsx';
import { Questions } from './questions.tsx';
import { Report } from './report.tsx';
import { TreeView } from './tree.tsx';

const TABS: Record<Tab, string> = { tree: 'Tree', report: 'Report', files: 'Files', cost: 'Cost' };

export function RunPage({ id, tab: asked, node }: { id: string; tab: string; node: string | null }) {
  const { live, error, gone } = useRun(id);
  useTitle(live ? `${live.run.agent}: ${live.run.status}` : 'Run');
  if (gone) {
    return (
      <Empty title="There is no such run">
        <p>
          It may have been deleted. <a href={runsLink()}>See all runs</a>
        </p>
      </Empty>
    );
  }
  if (!live) return error ? <Problem error={error} /> : <Loading />;

  const { run, tree } = live;
  const tab = Object.hasOwn(TABS, asked) ? (asked as Tab) : 'tree';
  const selected = tree.get(node ?? '');
  return (
    <div class="run">
      <div class="run-head stack">
        <RunHeader live={live} offerReport={tab !== 'report'} />
        {error && <Notice tone="warn">The connection was lost. Reconnecting…</Notice>}
        {run.reason && (
          <Notice tone={run.status === 'failed' ? 'bad' : run.status === 'partial' ? 'warn' : 'plain'}>
            <Text>{run.reason}</Text>
          </Notice>
        )}
        <Deliveries run={run} />
        <Questions run={run} />
        <nav class="tabs" aria-label="Views of the run">
          {Object.entries(TABS).map(([name, label]) => (
            <a href={runLink(id, name as Tab)} aria-current={name === tab && 'page'}>
              {label}
            </a>
          ))}
        </nav>
      </div>
      {tab === 'tree' && (
        <div class="split">
          <TreeView live={live} selected={selected} />
          {selected && <NodePanel key={node} live={live} branch={selected} />}
        </div>
      )}
      {tab === 'report' && <Report live={live} />}
      {tab === 'files' && <Files run={run} />}
      {tab === 'cost' && <Cost run={run} />}
    </div>
  );
}

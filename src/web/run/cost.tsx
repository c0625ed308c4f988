import { dollars } from '../../format.ts';
import type { RunSummary, Usage } from '../../tree/views.ts';
import { useLoad } from '../hooks.ts';
import { Await, Empty, Meter } from '../parts/basics.tsx';
import { compact } from '../words.ts';

const REFRESH_MS = 2000;

const wasPaid = ({ calls, usd }: Usage) => calls > 0 || usd > 0;

function Shares({ by, usages, total }: { by: string; usages: Record<string, Usage>; total: number }) {
  const dearestFirst = Object.entries(usages)
    .filter(([, usage]) => wasPaid(usage))
    .toSorted(([, a], [, b]) => b.usd - a.usd);
  return (
    <table class="card shares">
      <thead>
        <tr>
          <th>{by}</th>
          <th class="number">Calls</th>
          <th class="number wide">In</th>
          <th class="number wide">Cached</th>
          <th class="number wide">Out</th>
          <th class="number">Cost</th>
          <th class="wide">Share</th>
        </tr>
      </thead>
      <tbody>
        {dearestFirst.map(([name, usage]) => (
          <tr key={name}>
            <td>{name}</td>
            <td class="number">{usage.calls.toLocaleString('en')}</td>
            <td class="number wide">{compact(usage.inputTokens)}</td>
            <td class="number wide">{compact(usage.cacheReadTokens)}</td>
            <td class="number wide">{compact(usage.outputTokens)}</td>
            <td class="number">{dollars(usage.usd)}</td>
            <td class="wide">
              <Meter label="Share of the cost" share={usage.usd / (total || 1)} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Cost({ run: { id, endedAt } }: { run: RunSummary }) {
  const load = useLoad((api) => api.run(id, { nodes: false }), [endedAt], endedAt === null ? REFRESH_MS : undefined);
  return (
    <div class="page reading stack">
      <Await load={load}>
        {({ usage, usageByAgent, usageByModel }) =>
          !wasPaid(usage) ? (
            <Empty title="No model has been paid" />
          ) : (
            <>
              <Shares by="Agent" usages={usageByAgent} total={usage.usd} />
              <Shares by="Model" usages={usageByModel} total={usage.usd} />
            </>
          )
        }
      </Await>
    </div>
  );
}

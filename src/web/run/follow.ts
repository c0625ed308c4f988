import { useLayoutEffect, useState } from 'preact/hooks';
import { grow, type Tree } from '../../client/tree.ts';
import { hasCode } from '../../errors.ts';
import type { Round, RunSummary } from '../../tree/views.ts';
import { pause } from '../../waiting.ts';
import { type Loaded, useLoad, visible } from '../hooks.ts';
import { api, explain } from '../session.ts';
import { type Clock, clockOf } from './clock.ts';

const RETRY_MS = 1000;
/** A run that has ended may still be delivered, or resumed by someone else. */
const ENDED_MS = 5000;

/** A run as last heard of. `tree` is changed in place, and `revision` says when. */
export interface Live {
  run: RunSummary;
  tree: Tree;
  revision: number;
  rounds: Loaded<Round[]>;
  clock: Clock;
  /** Listens again at once, as after a resume. */
  refresh: () => void;
}

export function useRun(id: string): { live?: Live; error?: string; gone?: boolean } {
  const [heard] = useState<{ tree: Tree; revision?: number; lost?: boolean }>(() => ({ tree: new Map() }));
  const [state, setState] = useState<{ run?: RunSummary; error?: string; gone?: boolean }>({});
  const [attempt, setAttempt] = useState(0);
  const refresh = () => setAttempt((last) => last + 1);

  async function follow(signal: AbortSignal) {
    while (!signal.aborted) {
      try {
        // A quiet run sends no event on a new connection, so this is what shows that the server is back.
        if (heard.lost) setState({ run: await api(signal).run(id, { nodes: false }) });
        heard.lost = false;
        for await (const { run, nodes, revision } of api(signal).events(id, heard.revision)) {
          if (signal.aborted) return;

          grow(heard.tree, nodes);
          heard.revision = revision;
          setState({ run });
        }
        await pause(ENDED_MS);
      } catch (thrown) {
        if (signal.aborted) return;
        const error = explain(thrown);
        if (hasCode(thrown, 'not_found')) return setState({ error, gone: true });
        heard.lost = heard.revision !== undefined;
        setState(({ run }) => ({ run, error }));
        await pause(RETRY_MS);
      }
    }
  }

  useLayoutEffect(() => {
    const left = new AbortController();
    if (visible.peek()) void follow(left.signal);
    // A change of network can leave a stream open that will never speak again.
    for (const event of ['online', 'offline']) addEventListener(event, refresh, { signal: left.signal });
    return () => left.abort();
  }, [attempt, visible.value]);

  const { run, ...trouble } = state;
  const rounds = useLoad(async (client) => (run ? client.rounds(id) : []), [run?.round, run?.status]);
  return {
    live: run && {
      run,
      tree: heard.tree,
      revision: heard.revision!,
      rounds,
      clock: clockOf(run.createdAt, rounds.value),
      refresh,
    },
    ...trouble,
  };
}

import { useState } from 'preact/hooks';
import { count } from '../../format.ts';
import { textOf } from '../../json.ts';
import type { CallView, TurnView } from '../../tree/views.ts';
import { useLoad } from '../hooks.ts';
import { Await, Fold, Mark, Problem, Text, Verbatim } from '../parts/basics.tsx';
import { nodeLink } from '../route.ts';
import type { Live } from './follow.ts';

const CHILDREN_SHOWN = 12;
const LONGEST_GIST = 120;

interface Place {
  live: Live;
  node: string;
}

function WholeResult({ live, node, call }: Place & { call: CallView }) {
  const load = useLoad((api) => api.result(live.run.id, node, call.id), []);
  return <Await load={load}>{(value) => <Verbatim value={value} />}</Await>;
}

function Result({ call, ...place }: Place & { call: CallView }) {
  const [whole, setWhole] = useState(false);
  if (call.status === 'failed') return <Problem error={call.preview} />;
  if (call.preview === null) return null;
  return (
    <>
      <div class="bar hint">
        <span>
          Stored as <code>{call.name}</code>, {count(call.size, 'character')}
        </span>
        <button class="link end" onClick={() => setWhole(!whole)}>
          {whole ? 'Show the preview' : 'Show it whole'}
        </button>
      </div>
      {whole ? <WholeResult call={call} {...place} /> : <Verbatim value={call.preview} />}
    </>
  );
}

function Call({ call, live, node }: Place & { call: CallView }) {
  const { tool, args, status, note, children } = call;
  // A parent takes in its children's results only once all have ended.
  const onlyChild = status === 'pending' && children.length === 1 ? live.tree.get(children[0]!) : undefined;
  const gist = [...new Set(Object.values(args).map(textOf))].join(' · ');
  const title = (
    <>
      <Mark status={onlyChild?.node.status ?? status} />
      <b>{tool}</b>
      <Text class="clip muted">{gist.slice(0, LONGEST_GIST)}</Text>
    </>
  );
  return (
    <Fold title={title} open={status === 'failed'}>
      <Verbatim value={args} />
      <Result call={call} live={live} node={node} />
      {note && <Text class="hint">{note}</Text>}
      {children.slice(0, CHILDREN_SHOWN).map((id) => {
        const child = live.tree.get(id)?.node;
        return (
          child && (
            <a class="bar" href={nodeLink(live.run.id, id)}>
              <Mark status={child.status} />
              <Text class="clip">{`${child.agent} ${child.label}`}</Text>
            </a>
          )
        );
      })}
      {children.length > CHILDREN_SHOWN && <p class="hint">and {children.length - CHILDREN_SHOWN} more, in the tree</p>}
    </Fold>
  );
}

export const Turn = ({ turn: { said, text, searches, calls }, ...place }: Place & { turn: TurnView }) => (
  <>
    {said.length > 0 && (
      <Fold title="What it was told">
        <Verbatim value={said.join('\n\n')} />
      </Fold>
    )}
    {searches.map((search) => (
      <Text class="hint">{`Searched the web: ${textOf(search)}`}</Text>
    ))}
    {text && <Verbatim value={text} />}
    {calls.map((call) => (
      <Call key={call.id} call={call} {...place} />
    ))}
  </>
);

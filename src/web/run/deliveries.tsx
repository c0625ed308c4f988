import type { RunSummary } from '../../tree/views.ts';
import { Mark, Text } from '../parts/basics.tsx';

const WORDS = { pending: 'is on its way to', sent: 'was sent to', failed: 'could not be sent to' };
const MARKS = { pending: 'waiting', sent: 'done', failed: 'failed' } as const;

/** Those of the round that is showing. */
export const deliveriesOf = ({ deliveries, round }: RunSummary) => deliveries.filter((one) => one.round === round);

export const Deliveries = ({ run }: { run: RunSummary }) =>
  deliveriesOf(run).map(({ kind, status, channel, to, error }) => (
    <p class={status === 'failed' ? 'bar hint bad' : 'bar hint'}>
      <Mark status={MARKS[status]} />
      <Text>{`The ${kind} ${WORDS[status]} ${channel} ${to}${error && status !== 'sent' ? `: ${error}` : '.'}`}</Text>
    </p>
  ));

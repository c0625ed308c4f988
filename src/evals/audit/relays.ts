// Hops in which a model did nothing but pass a task down and its answer up.
import { mean } from 'simple-statistics';
import { textOf } from '../../json.ts';
import { callsOf } from '../records.ts';
import { type Hop, isWork } from './hops.ts';
import { USUALLY } from './thresholds.ts';
import { typical } from './timing.ts';

export interface Relay {
  caller: string;
  child: string;
  relayed: number;
  hops: number;
  /** What the caller spent on each. */
  calls: number;
  seconds: number | undefined;
}

/** No more than a preview holds of the child's answer. */
const CHARACTERS_COMPARED = 2000;

const segmenter = new Intl.Segmenter('und', { granularity: 'word' });
const wordsIn = (text: string) =>
  [...segmenter.segment(text.slice(0, CHARACTERS_COMPARED).toLowerCase())]
    .filter(({ isWordLike }) => isWordLike)
    .map(({ segment }) => segment);

function onlyRelays({ caller, call, alone }: Hop): boolean {
  if (!alone || caller.model === null || caller.receipt.calls > 2) return false;
  if (callsOf(caller).filter(isWork).length > 1 || caller.turns.some(({ searches }) => searches.length)) return false;
  const heard = new Set(wordsIn(call.preview ?? ''));
  const said = wordsIn(textOf(caller.answer ?? ''));
  return said.length > 0 && said.filter((word) => heard.has(word)).length >= USUALLY * said.length;
}

export function relaysAmong(hops: Hop[]): Relay[] {
  const links = Map.groupBy(hops, ({ caller, node }) => JSON.stringify([caller.agent, node.agent]));
  const relays = [...links.values()].flatMap((all) => {
    const relayed = all.filter(onlyRelays);
    if (!relayed.length) return [];
    return {
      caller: all[0]!.caller.agent,
      child: all[0]!.node.agent,
      relayed: relayed.length,
      hops: all.length,
      calls: mean(relayed.map(({ caller }) => caller.usage.calls)),
      seconds: typical(
        relayed.map(({ caller, secondsPerCall }) => secondsPerCall && secondsPerCall * caller.usage.calls),
      ),
    };
  });
  return relays.toSorted((a, b) => b.relayed - a.relayed);
}

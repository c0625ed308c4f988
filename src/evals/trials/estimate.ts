// What the trials that are left should cost, and on what basis.
import { globSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isFault } from '../../errors.ts';
import { count, dollars } from '../../format.ts';
import type { Price } from '../../library/models.ts';
import type { Case } from '../cases/schema.ts';
import { RESULTS } from '../lines.ts';
import { readResults, type Result } from '../results.ts';
import { hashOfCase, type Trial } from './row.ts';
import { rubricsOf } from './rubric.ts';
import { total } from './schedule.ts';

const GUESS = { calls: 6, input: 3000, output: 400 };

/** The results in this folder and in those beside it. */
export function resultsNear(folder: string): Result[] {
  const parent = dirname(folder);
  return globSync(`*/${RESULTS}`, { cwd: parent }).flatMap((file) => {
    try {
      return readResults(join(parent, file)).results;
    } catch (error) {
      if (isFault(error)) return [];
      throw error;
    }
  });
}

export function estimate(trials: Trial[], earlier: Result[], priceOf: (script: Case) => Price) {
  const byCase = Map.groupBy(earlier, ({ hash }) => hash);
  function perTrial(script: Case): [usd: number, basis: string] {
    const seen = byCase.get(hashOfCase(script)) ?? [];
    const real = seen.filter(({ rehearsal }) => !rehearsal);
    const mean = (results: Result[]) =>
      total(results.map(({ usd = 0, gradingUsd }) => usd + gradingUsd)) / results.length;
    if (real.length) return [mean(real), 'the mean cost of earlier trials of the same cases'];
    if (seen.length) return [mean(seen), "a rehearsal's tokens at list prices; a real model may use far more"];
    const { id, input, output } = priceOf(script);
    const calls = GUESS.calls + rubricsOf(script).length;
    const basis = `a guess of ${GUESS.calls} calls a trial and one a rubric, each ${GUESS.input} tokens in and ${GUESS.output} out on ${id}`;
    return [(calls * (GUESS.input * input + GUESS.output * output)) / 1e6, basis];
  }
  const parts = [...Map.groupBy(trials, ({ script }) => script)].map(([script, { length }]) => {
    const [usd, basis] = perTrial(script);
    return { basis, trials: length, usd: usd * length };
  });
  const bases = [...Map.groupBy(parts, ({ basis }) => basis)].map(([basis, alike]) => {
    const usd = dollars(total(alike.map((part) => part.usd)));
    return `${usd} for ${count(total(alike.map((part) => part.trials)), 'trial')}, from ${basis}`;
  });
  return { usd: total(parts.map(({ usd }) => usd)), bases };
}

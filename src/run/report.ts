import type { Json } from '../json.ts';
import type { Ending } from '../step/entries.ts';
import type { RunState } from '../tree/state.ts';
import { escapeText } from '../values/escape.ts';
import { reportOf } from '../values/markdown.ts';

export interface Salvaged {
  agent: string;
  label: string;
  answer: Json;
}

const GAPS_SHOWN = 100;

function rehearsalNote({ usage }: RunState): string {
  const estimate = `${usage.calls} model calls, estimated at $${usage.usd.toFixed(4)}`;
  return `> **Rehearsal.** A stand-in model wrote this from invented samples, and nothing was paid for: ${estimate}.`;
}

function section(title: string, texts: string[] = []): string[] {
  const all = [...new Set(texts)];
  if (!all.length) return [];
  const lines = all.slice(0, GAPS_SHOWN).map((text) => `- ${escapeText(text)}`);
  if (all.length > GAPS_SHOWN) lines.push(`- and ${all.length - GAPS_SHOWN} more`);
  return ['---', `**${title}**`, lines.join('\n')];
}

function salvageSections(run: RunState, salvaged: Salvaged[]): string[] {
  const reason = `**${escapeText(run.agent)} did not finish.** ${escapeText(run.ending?.reason ?? '')}`;
  const sections = salvaged.flatMap(({ agent, label, answer }) => [
    `### ${escapeText(label ? `${agent}: ${label}` : agent)}`,
    reportOf(answer),
  ]);
  return sections.length ? [reason, '## Finished work', ...sections] : [reason];
}

/** The root's answer and what it lacks, or, when the root never answered, the work that did finish. */
export function writeReport(run: RunState, result: Ending | Salvaged[], unknownOutcomes: string[]): string {
  const known = Array.isArray(result) ? [] : [run.limitMet ?? [], result.gaps].flat();
  const told = [...known, Array.isArray(result) ? run.ending?.reason : ''].join();
  const untold = unknownOutcomes.filter((text) => !told.includes(text));
  const missing = section('Missing from this report', [
    ...known,
    ...untold.map((text) => `${text} It may have taken effect.`),
  ]);
  const body = Array.isArray(result)
    ? [...salvageSections(run, result), ...missing]
    : [reportOf(result.text ?? result.answer), ...missing, ...section('Notes', result.footnotes)];
  const parts = [...(run.options.rehearsal ? [rehearsalNote(run)] : []), ...body];
  const report = parts.map((part) => part.replace(/^\s*\n/, '').trimEnd()).filter(Boolean);
  return report.length ? `${report.join('\n\n')}\n` : '';
}

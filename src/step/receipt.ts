// What a node did, by the runtime's records and never by its own account.
import { plainCount } from '../format.ts';
import type { Receipt } from '../tree/views.ts';
import type { Frame } from './frame.ts';
import type { Journal } from './journal.ts';

const LISTED = 20;

export function receiptOf(journal: Journal, frame: Frame, model: string | null, found: Partial<Receipt>): Receipt {
  const results = journal.results.filter(({ skipped }) => !skipped);
  const { turns } = journal;
  const searches = turns.flatMap(({ reply }) => reply.filter((block) => block.type === 'web_search_tool_result'));
  const fallbacks = new Set(turns.map((turn) => turn.model).filter((used) => used !== model));
  return {
    calls: results.length + searches.length,
    failedCalls:
      results.filter(({ error }) => error !== undefined).length +
      searches.filter(({ content }) => !Array.isArray(content)).length,
    filesWritten: [...new Set(results.flatMap(({ filesWritten = [] }) => filesWritten))].slice(0, LISTED),
    pagesFetched: results.reduce((pages, { sources = [] }) => pages + sources.length, 0),
    unverifiedLinks: found.unverifiedLinks?.slice(0, LISTED) ?? [],
    notes: [
      ...frame.notes,
      ...(turns.at(-1)?.cached ? ['answered from the cache'] : []),
      ...Array.from(fallbacks, (used) => `${model} was overloaded, so ${used} answered`),
      ...new Set(results.flatMap(({ notes = [] }) => notes)).values().take(LISTED),
      ...(found.notes ?? []),
    ],
  };
}

export const withFiles = (receipt: Receipt, paths: string[]): Receipt => ({
  ...receipt,
  filesWritten: [...new Set([...receipt.filesWritten, ...paths])].slice(0, LISTED),
});

/** One line for one child, or for many together. */
export function describeReceipts(receipts: Receipt[]): string {
  const total = (key: 'calls' | 'failedCalls' | 'pagesFetched') =>
    receipts.reduce((sum, receipt) => sum + receipt[key], 0);
  const all = (key: 'filesWritten' | 'unverifiedLinks' | 'notes') =>
    [...new Set(receipts.flatMap((receipt) => receipt[key]))].slice(0, LISTED);
  const [files, links] = [all('filesWritten'), all('unverifiedLinks')];
  const work = [
    `${plainCount(total('calls'), 'tool call')}, ${total('failedCalls')} failed`,
    files.length ? `wrote ${files.join(', ')}` : 'wrote no files',
    `fetched ${plainCount(total('pagesFetched'), 'page')}`,
  ];
  return [
    ...(total('calls') || files.length ? work : ['no tool calls, so no files written or pages fetched']),
    ...(links.length ? [`${plainCount(links.length, 'link')} unverified`] : []),
    ...all('notes'),
  ].join('; ');
}

/** Tells what `describeReceipts` wrote from data that has a `receipt` of its own. */
export const isReceiptLine = (value: unknown): boolean =>
  typeof value === 'string' && /^(?:no|\d+) tool calls?, /.test(value);

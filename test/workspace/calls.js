import { turns } from '../support/index.js';

export const textAt = async (edaha, id, path) => (await edaha.request('GET', `/runs/${id}/files/${path}`)).text();

export const pathsIn = async (edaha, id) => (await edaha.get(`/runs/${id}/files`)).files.map(({ path }) => path);

/** Has an agent make some calls in one reply, and gives what it was shown. */
export async function makeCalls(edaha, agent, calls, files) {
  edaha.script({ [agent]: turns(calls, 'Done.') });
  const { id, run } = await edaha.run(agent, { files });
  const { results } = edaha.model.requests.at(-1);
  return { id, run, results, texts: results.map(({ text }) => text.replace(/^Stored as \w+:\n/, '')) };
}

import { expect, test } from 'vitest';
import { call, turns, useEdaha } from '../support/index.js';

const edaha = useEdaha({
  web: {
    'https://docs.example.com/moved': () => Response.redirect('https://example.org/', 302),
    '*': 'A page',
  },
  agents: {
    librarian: { tools: 'WebFetch(domain:docs.example.com), WebFetch(domain:*.example.net)' },
    folder: { tools: 'Agent(clerk)' },
    clerk: { tools: 'WebFetch(domain:docs.example.com)', fold: true },
    planner: { tools: 'Agent(middle)', permissionMode: 'plan' },
    careful: { tools: 'Agent(middle)', approve: 'Write' },
    free: { tools: 'Agent(middle), Write, Skill' },
    middle: { tools: 'Agent(scribe)' },
    scribe: { tools: 'Write, Bash, Grep', permissionMode: 'bypassPermissions' },
    'skills/look/SKILL.md': { 'allowed-tools': 'WebFetch(domain:docs.example.com)', body: 'Look it up.' },
    'skills/proof/SKILL.md': { context: 'fork', body: 'Proofread the draft.' },
  },
});

const fetching = (...urls) => urls.map((url) => call('WebFetch', { url }));
const starting = (child) => turns(call('Agent', { subagent_type: child, prompt: 'Go' }), 'Done.');
const writing = call('Write', { file_path: 'draft.md', content: 'First words' });
const resultsOf = (agent) => edaha.model.requestsOf(agent).at(-1).history;

test('WebFetch keeps to its domains, through redirects too', async () => {
  const inside = ['https://docs.example.com/a', 'https://www.example.net/b'];
  const outside = ['https://example.com/', 'https://notexample.net/', 'https://docs.example.com/moved'];
  edaha.script({ librarian: turns(fetching(...inside, ...outside), 'Done.') });
  await edaha.run('librarian');

  expect(resultsOf('librarian').map(({ isError }) => Boolean(isError))).toEqual([false, false, true, true, true]);
  expect(resultsOf('librarian')[4].text).toContain(
    'example.org is denied, as librarian.md grants only WebFetch(domain:docs.example.com)',
  );
  expect(edaha.fetched).toHaveLength(3);
});

test.each(['/look', 'folder'])('so does that of %s, a skill or a caller that a child is folded into', async (root) => {
  edaha.script(turns(fetching('https://docs.example.com/a', 'https://example.org/'), 'Done.'));
  await edaha.run(root);

  expect(edaha.model.requests[1].results.map(({ isError }) => Boolean(isError))).toEqual([false, true]);
  expect(edaha.fetched).toHaveLength(1);
});

test('plan mode holds for a grandchild, in that run alone', async () => {
  const script = { planner: starting('middle'), free: starting('middle'), middle: starting('scribe') };
  edaha.script({ ...script, scribe: turns(writing, 'Done.') });
  await edaha.run('planner');

  const [held] = edaha.model.requestsOf('scribe');
  expect(held.tools).toEqual(['Grep', 'Read', 'Select', 'Return']);
  expect(held.system).toContain('plan mode');
  expect(resultsOf('scribe')).toMatchObject([{ isError: true }]);
  expect(resultsOf('middle')[0].text).toContain('plan mode');

  await edaha.run('free');
  expect(resultsOf('scribe')[0].isError).toBeFalsy();
});

test('so does approve, across a restart', async () => {
  edaha.script({ careful: starting('middle'), middle: starting('scribe'), scribe: turns(writing, 'Done.') });
  const { id, run } = await edaha.run('careful');
  expect(run.questions).toMatchObject([{ kind: 'approval', agent: 'scribe' }]);

  await edaha.restart();
  await edaha.post(`/runs/${id}/answers`, { question: run.questions[0].id, answer: 'no' });
  await edaha.wait(id);
  expect(resultsOf('scribe')[0].text).toContain('denied');
});

test('a forked skill waits for a Write earlier in its reply, even one that waits for a child', async () => {
  edaha.script({
    free: turns(
      [
        call('Agent', { subagent_type: 'middle', prompt: 'Draft', as: 'draft' }),
        call('Write', { file_path: 'draft.md', value: 'draft' }),
        call('Skill', { skill: 'proof' }),
      ],
      'Done.',
    ),
    middle: 'First words',
    '/proof': turns(call('Read', { file_path: 'draft.md' }), 'Fine.'),
  });
  await edaha.run('free');

  expect(resultsOf('/proof')[0].text).toContain('First words');
});

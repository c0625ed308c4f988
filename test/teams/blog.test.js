import { cpSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { project } from '../cli/project.js';
import { call, httpError, search, turns, useEdaha } from '../support/index.js';

const agents = 'agents/blog';
const STUDY = 'https://example.com/study';
const POST = `# Moss\n\nMoss has [no roots](${STUDY}). It is immortal. It is green.\n`;
const FILES = ['outline.md', 'plan.md', 'post.md', 'research.md', 'review.md'];

const read = (...files) => files.map((file_path) => call('Read', { file_path }));
const write = (file_path, content) => call('Write', { file_path, content });
const templateIn = (text) => /```liquid\n(.*?)```/s.exec(text)[1];
const finding = (passage) => ({ passage, problem: `No source says: ${passage}`, fix: `Cut: ${passage}` });

/** Starts the stages that the skill's table lists, one a turn, then ends as the skill says. */
function followSkill(skill, { history }) {
  const stages = Array.from(skill.matchAll(/^\| (blog-\w+)/gm), ([, name]) => name);
  const next = stages[history.filter(({ name }) => name === 'Agent').length];
  if (next) return call('Agent', { subagent_type: next, ...(next === stages[0] && { prompt: 'All about moss' }) });
  return [
    call('Read', { file_path: 'post.md', as: 'post' }),
    call('Read', { file_path: 'review.md', as: 'review' }),
    call('Return', { template: templateIn(skill) }),
  ];
}

const team = {
  writer: (request) =>
    request.turn === 1
      ? call('Skill', { skill: 'write-post', args: request.prompt })
      : followSkill(request.history[0].text, request),
  'blog-planner': turns(write('plan.md', 'For gardeners'), 'Moss is odd.'),
  'blog-researcher': turns(
    read('plan.md'),
    call('WebSearch', { query: 'moss' }),
    write('research.md', `Rootless: ${STUDY}`),
    { sources: [STUDY] },
  ),
  'edaha:search': [search('moss', [{ title: 'A study', url: STUDY }]), 'Rootless.'],
  'blog-outliner': turns(read('plan.md', 'research.md'), write('outline.md', 'Roots first'), 'Moss'),
  'blog-drafter': turns(read('plan.md', 'research.md', 'outline.md'), write('post.md', POST), 'Moss'),
  'blog-critic': turns(read('post.md'), { findings: ['It is immortal.', 'It is green.'].map(finding) }),
  'blog-verifier': turns(read('post.md'), ({ prompt }) => ({
    reason: 'I looked.',
    stands: prompt.includes('immortal'),
  })),
};

describe('the blog team', () => {
  const edaha = useEdaha({ agents, script: team });
  const fileOf = async (id, path) => (await edaha.request('GET', `/runs/${id}/files/${path}`)).text();
  const review = () => edaha.run('blog-reviewer', { files: { 'post.md': POST } });
  const verdictsIn = (text) => Array.from(text.matchAll(/^## \d+\. (.*)/gm), ([, verdict]) => verdict);

  test('writer chains five stages through files, and returns the post with its review', async () => {
    const { id, run, report } = await edaha.run('writer', { prompt: 'All about moss' });
    const stages = run.nodes.filter(({ depth }) => depth === 2);

    expect(run.status).toBe('done');
    expect(stages.map(({ agent, receipt }) => `${agent} ${receipt.filesWritten}`)).toEqual([
      'blog-planner plan.md',
      'blog-researcher research.md',
      'blog-outliner outline.md',
      'blog-drafter post.md',
      'blog-reviewer review.md',
    ]);
    expect(await fileOf(id, 'post.md')).toBe(POST);
    expect(report).toContain(`${POST}\n---\n\n# Review`);

    const [fresh, informed] = edaha.model.requestsOf('blog-drafter');
    expect(fresh.prompt).toBe('Before you finish, write these files: post.md');
    expect(fresh.system).toContain('Skill: house-style');
    expect(informed.results.map(({ text }) => text).join()).toMatch(/For gardeners.*Rootless.*Roots first/s);
    expect(JSON.stringify(edaha.model.requestsOf('writer').at(-1).body)).not.toContain('no roots');
  });

  test('the skill runs as a root too', async () => {
    edaha.script({ ...team, writer: (request) => followSkill(request.prompt, request) });

    const { run, report } = await edaha.run('/write-post', { prompt: 'All about moss' });

    expect(run.status).toBe('done');
    expect(report).toContain(POST);
  });

  test('only the researcher and the verifiers reach the web, and those who judge cannot write', async () => {
    await edaha.run('writer', { prompt: 'All about moss' });
    const having = (...names) => [
      ...new Set(
        edaha.model.requests
          .filter(({ tools }) => tools.some((tool) => names.includes(tool)))
          .map(({ agent }) => agent),
      ),
    ];

    expect(having('web_search', 'WebFetch')).toEqual(['blog-researcher', 'edaha:search', 'blog-verifier']);
    expect(having('Write', 'Edit')).toEqual(['blog-planner', 'blog-researcher', 'blog-outliner', 'blog-drafter']);
  });

  test('a stage that only says that it wrote its file fails', async () => {
    edaha.script({ 'blog-drafter': 'I wrote post.md.' });

    const { run } = await edaha.run('blog-drafter');

    expect(run).toMatchObject({ status: 'failed', reason: expect.stringContaining('post.md must be written') });
  });

  test('each finding gets a verifier that sees no other, and a dismissed one loses its fix', async () => {
    const { id, nodesOf } = await review();
    const text = await fileOf(id, 'review.md');
    const prompts = edaha.model.requestsOf('blog-verifier').map(({ prompt }) => prompt);

    expect(nodesOf('blog-verifier')).toHaveLength(2);
    expect(prompts.filter((prompt) => prompt.includes('immortal') === prompt.includes('green'))).toEqual([]);
    expect(verdictsIn(text)).toEqual(['Confirmed', 'Dismissed']);
    expect(text.match(/Fix: .*/g)).toEqual(['Fix: Cut: It is immortal.']);
  });

  test('a sound post gets no verifier', async () => {
    edaha.script({ 'blog-critic': { findings: [] } });

    const { id, run } = await review();

    expect(run).toMatchObject({ status: 'done', nodeCount: 2 });
    expect(await fileOf(id, 'review.md')).toContain('Nothing to change.');
  });

  test.each([
    ['one verifier fails', /green/, ['Confirmed', 'Not checked']],
    ['every verifier fails', /passage/, ['Not checked', 'Not checked']],
  ])('a finding is kept as not checked when %s', async (_name, failing, verdicts) => {
    const verifier = (request) => (failing.test(request.prompt) ? httpError(400) : team['blog-verifier'](request));
    edaha.script({ ...team, 'blog-verifier': verifier });

    const { id, run } = await review();

    expect(run.status).toBe('partial');
    expect(verdictsIn(await fileOf(id, 'review.md'))).toEqual(verdicts);
  });
});

describe('the command', () => {
  async function blog(script) {
    const made = await project({}, script);
    cpSync(agents, made.path('agents/blog'), { recursive: true });
    return made;
  }

  test('rewriter edits the post that it is given, and says what it changed', async () => {
    const {
      edaha,
      write: save,
      read: saved,
      model,
    } = await blog({
      rewriter: turns(
        read('moss.md', 'notes.txt'),
        call('Edit', { file_path: 'moss.md', old_string: ' It is immortal.', new_string: '' }),
        ({ system }) => [
          call('Read', { file_path: 'moss.md', as: 'post' }),
          call('Return', { template: `${templateIn(system)}\n- Cut the claim.` }),
        ],
      ),
    });
    save({ 'moss.md': POST, 'notes.txt': 'Moss does die.' });
    const revised = POST.replace(' It is immortal.', '');

    const { code } = await edaha('run', 'rewriter', '--file', 'moss.md', '--file', 'notes.txt', '--out', 'revised/');

    expect(code).toBe(0);
    expect(model.requests[0].prompt).toContain('"moss.md", "notes.txt"');
    expect([saved('moss.md'), saved('revised/moss.md')]).toEqual([POST, revised]);
    expect(saved('revised/report.md')).toBe(`${revised}\n---\n\n# Changes\n\n- Cut the claim.\n`);
  });

  test('in rehearsal, writer saves every file, and rewriter takes them up', async () => {
    const { edaha, json, path, read: saved } = await blog();

    const written = await json('run', 'writer', 'moss', '--rehearse', '--out', 'post/');
    const rewritten = await edaha(
      'run',
      'rewriter',
      '--rehearse',
      '--file',
      'post/post.md',
      '--file',
      'post/review.md',
    );

    expect(written.status).toBe('done');
    expect(written.nodes.filter(({ agent }) => agent === 'blog-verifier')).toHaveLength(2);
    expect(written.nodes.filter(({ receipt }) => receipt.failedCalls > 0)).toEqual([]);
    expect(readdirSync(path('post')).toSorted()).toEqual([...FILES, 'report.md'].toSorted());
    expect(saved('post/report.md')).toMatch(/post\.md: moss\n+---\n+# Review/);
    expect(rewritten).toMatchObject({ code: 0, stdout: expect.stringContaining(saved('post/post.md')) });
  });

  test('check has nothing to report', async () => {
    const { json } = await blog();
    const checked = await json('check');

    expect(checked.agents).toHaveLength(9);
    expect(checked.problems).toEqual([]);
  });
});

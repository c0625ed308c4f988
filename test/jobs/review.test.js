import { expect, test } from 'vitest';
import { reply, useEdaha } from '../support/index.js';

const review = `---
name: review
description: Reviews code from several angles and reports the findings that a second look confirms.
input:
  code: { type: string }
  angles: { type: array, default: [{ angle: logic }, { angle: speed }] }
steps:
  - Agent: { subagent_type: reviewer, each: input.angles, input: { code: "{{ input.code }}" }, as: reviews }
  - Agent: { subagent_type: verifier, each: reviews.*.findings, input: { code: "{{ input.code }}" }, as: checked }
  - Select: { from: checked, where: { confirmed: true }, sort: line, as: confirmed }
---
{{ confirmed.size }} of {{ checked.size }} findings confirmed.

{% for finding in confirmed -%}
- Line {{ finding.line }}: {{ finding.claim }}
{% endfor %}`;

const text = { type: 'string' };
const finding = { line: { type: 'integer' }, claim: text };
const findings = { type: 'array', items: { type: 'object', properties: finding, required: ['line', 'claim'] } };

const edaha = useEdaha({
  agents: {
    'review.md': review,
    reviewer: { tools: [], input: { angle: text, code: text }, output: { findings } },
    verifier: { tools: [], input: { ...finding, code: text }, output: { confirmed: { type: 'boolean' } } },
  },
});

const code = 'for (let i = 0; i <= n; i++) show(`{{ total }}`);';
const runReview = () => edaha.run('review', { input: { code } });

const reviewer = ({ prompt }) => ({
  findings: prompt.includes('logic')
    ? [
        { line: 9, claim: 'The loop runs once too often' },
        { line: 4, claim: 'An imagined overflow' },
      ]
    : [{ line: 2, claim: 'The string is rebuilt each time' }],
});

test('each finding gets its own verifier, and only the confirmed ones are reported', async () => {
  edaha.script({ reviewer, verifier: ({ prompt }) => ({ confirmed: !prompt.includes('imagined') }) });

  const { run, report } = await runReview();

  expect(run.status).toBe('done');
  expect(report.trim().split('\n')).toEqual([
    '2 of 3 findings confirmed.',
    '',
    '- Line 2: The string is rebuilt each time',
    '- Line 9: The loop runs once too often',
  ]);
  const prompts = edaha.model.requestsOf('verifier').map(({ prompt }) => prompt);
  expect(prompts.filter((prompt) => prompt.includes(code))).toHaveLength(3);
  expect(prompts.filter((prompt) => prompt.includes('imagined'))).toHaveLength(1);
});

test('clean code starts no verifier', async () => {
  edaha.script({ reviewer: { findings: [] } });

  const { run, report } = await runReview();

  expect(run.status).toBe('done');
  expect(report.trim()).toBe('0 of 0 findings confirmed.');
});

test('a verifier that refuses confirms nothing', async () => {
  const refusal = reply({ confirmed: true }, { stop: 'refusal' });
  edaha.script({ reviewer, verifier: ({ prompt }) => (prompt.includes('imagined') ? refusal : { confirmed: true }) });

  const { run, report } = await runReview();

  expect(run.status).toBe('partial');
  expect(report).toContain('2 of 3 findings confirmed.');
  expect(report).not.toContain('Line 4');
});

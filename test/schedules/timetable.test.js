import { expect, test, vi } from 'vitest';
import { loadLibrary } from '../../src/library/load.ts';
import { readFolder } from '../../src/library/folder.ts';
import { dutiesOf } from '../../src/schedules/duties.ts';
import { eventually, project } from '../cli/project.js';
import { useEdaha } from '../support/index.js';
import { scheduleOf, tick } from './tick.js';

const edaha = useEdaha({ agents: { job: { tools: [] } }, script: ({ prompt }) => `Did ${prompt}` });

/** Each test has its own prompts, and so its own schedules. */
const deploy = (schedule, more) => edaha.restart({ agents: { job: { tools: [], schedule, ...more } } });
const daily = (prompt, cron = '0 7 * * *') => ({ cron, timezone: 'Asia/Tokyo', prompt });
const asked = () => edaha.model.requests.map(({ prompt }) => prompt);

/** Ticks, and waits for the runs that the schedules last started. */
async function tickAndWait(...times) {
  await Promise.all(times.map((time) => tick(edaha, time)));
  const schedule = await scheduleOf(edaha, 'job');
  await Promise.all(schedule.filter(({ lastRun }) => lastRun).map(({ lastRun }) => edaha.wait(lastRun)));
  return schedule;
}

test('an occurrence starts one run, through doubled and missed ticks, a restart and a deletion', async () => {
  await deploy(daily('once'));
  await tickAndWait('2027-01-04T21:59Z');
  expect(asked()).toEqual([]);

  const [{ lastRun }] = await tickAndWait('2027-01-04T22:00Z', '2027-01-04T22:00Z', '2027-01-04T22:00:30Z');
  expect(await edaha.get('/agents/job/report')).toBe('Did once\n');
  await edaha.request('DELETE', `/runs/${lastRun}`);
  await edaha.restart();
  await tick(edaha, '2027-01-04T22:00Z');
  await tick(edaha, '2027-01-04T22:01Z');
  expect((await edaha.request('GET', `/runs/${lastRun}`)).status).toBe(404);
  expect((await edaha.get('/runs')).runs).toEqual([]);

  await tickAndWait('2027-01-05T22:04Z');
  expect(asked()).toHaveLength(2);
  await tickAndWait('2027-02-20T03:00Z');
  await tickAndWait('2027-02-20T03:01Z');
  expect(asked()).toHaveLength(3);
});

test('a schedule that is added, moved or put back does not fire for the past', async () => {
  await deploy(daily('new'));
  await tickAndWait('2027-03-01T01:00Z');
  await deploy(daily('new', '0 11 * * *'));
  await tickAndWait('2027-03-01T03:00Z');
  await deploy([]);
  await tickAndWait('2027-03-01T03:01Z');
  await deploy(daily('new', '0 11 * * *'));
  await tickAndWait('2027-03-05T03:00Z');
  expect(asked()).toEqual([]);
  await tickAndWait('2027-03-06T02:00Z');
  expect(asked()).toEqual(['new']);
});

test('one tick dated a year ahead does not silence a schedule', async () => {
  await deploy(daily('ahead'));
  for (const day of ['2027-03-10', '2028-03-10', '2027-03-11', '2027-03-11', '2027-03-12'])
    await tickAndWait(`${day}T22:00Z`);
  expect(asked()).toHaveLength(4);
});

test('a run has the time zone of the schedule that started it', async () => {
  const zones = ['Pacific/Kiritimati', 'Pacific/Pago_Pago'];
  await deploy(
    zones.map((timezone) => ({ cron: '0 7 * * *', timezone, prompt: 'zoned' })),
    { tools: 'WebFetch' },
  );
  const today = () => zones.map((timeZone) => `${new Date().toLocaleDateString('sv', { timeZone })} (${timeZone})`);
  const before = today();
  await tickAndWait('2027-03-20T17:00Z');
  await tickAndWait('2027-03-20T18:00Z');
  const told = edaha.model.requests.map(({ system }) => /\d{4}-\d\d-\d\d \(.*?\)/.exec(system)[0]);
  expect([before, today()]).toContainEqual(told);
});

test('an occurrence that has its run is not overdue when its request has changed', async () => {
  await deploy(daily('rezoned'));
  const [{ lastRun }] = await tickAndWait('2027-03-22T22:00Z');
  await deploy({ cron: '0 22 * * *', prompt: 'rezoned' });
  expect(await tickAndWait('2027-03-22T22:00:30Z')).toMatchObject([{ lastRun, overdue: null }]);
  expect(asked()).toEqual(['rezoned']);
});

test("a scheduled run's template prints dates in its zone", async () => {
  const steps = [{ Select: { from: 'input.none' } }];
  const body = '{{ "2027-03-24T22:00:00Z" | date: "%F %H:%M" }}';
  await edaha.restart({
    agents: { job: { input: { none: { type: 'array', default: [] } }, schedule: daily('dated'), steps, body } },
  });
  await tickAndWait('2027-03-24T22:00Z');
  expect((await edaha.get('/agents/job/report')).trim()).toBe('2027-03-25 07:00');
});

test('a run that is still going holds back its own schedule, and no other', async () => {
  const gate = Promise.withResolvers();
  await deploy([daily('slow', '0 * * * *'), daily('quick', '0 * * * *')]);
  edaha.script(({ prompt }) => (prompt === 'slow' ? gate.promise : 'Done'));
  for (const hour of ['01', '02', '03']) {
    await tick(edaha, `2027-04-01T${hour}:00Z`);
    await edaha.wait((await scheduleOf(edaha, 'job'))[1].lastRun);
  }
  const [slow] = await scheduleOf(edaha, 'job');
  await vi.waitFor(() => expect(asked().toSorted()).toEqual(['quick', 'quick', 'quick', 'slow']));
  expect(slow.overdue).toEqual({
    since: Date.parse('2027-04-01T02:00Z'),
    reason: expect.stringContaining(slow.lastRun),
  });

  gate.resolve('Done');
  await edaha.wait(slow.lastRun);
  await tickAndWait('2027-04-01T03:10Z');
  const [{ overdue }] = await tickAndWait('2027-04-01T03:11Z');
  expect(overdue).toBe(null);
  expect(asked().filter((prompt) => prompt === 'slow')).toHaveLength(2);
});

test('a run that cannot start says why, and starts once that is mended', async () => {
  await deploy(daily('mend'), { model: 'no-such-model' });
  const [broken] = await tickAndWait('2027-05-01T22:00Z');
  expect(broken).toMatchObject({ lastRun: null, overdue: { reason: expect.stringContaining('no-such-model') } });

  const { edaha: command, env } = await project({});
  env.EDAHA_TOKEN = edaha.local().token;
  const { stderr } = await command('agents', '--url', edaha.local().url);
  expect(stderr).toMatch(/job has been due since 2027-05-02 07:00\. .*no-such-model/);

  await deploy(daily('mend'));
  expect(await tickAndWait('2027-05-01T22:30Z')).toMatchObject([{ lastRun: expect.any(String), overdue: null }]);
  expect(asked()).toEqual(['mend']);
});

test("a skill's schedule passes its input, and its report has an address", async () => {
  const schedule = { cron: '0 7 * * *', input: { sea: 'Baltic' } };
  await edaha.restart({ agents: { job: {}, 'skills/tides/SKILL.md': { input: { sea: 'string' }, schedule } } });
  await tick(edaha, '2027-06-01T07:00Z');
  const [{ lastRun, next }] = await scheduleOf(edaha, 'tides');
  await edaha.wait(lastRun);
  for (const name of ['tides', '%2Ftides']) expect(await edaha.get(`/agents/${name}/report`)).toContain('sea: Baltic');
  expect(new Date(next).getUTCHours()).toBe(7);
});

test('`agents` shows the next time, `run` fires no schedule, and `dev` does', async () => {
  const schedule = { cron: '* * * * *', timezone: 'Asia/Tokyo', prompt: 'scheduled' };
  const { edaha: command, start, model } = await project({ job: { tools: [], schedule } }, 'Done');

  expect((await command('agents')).stdout).toMatch(/job +\* \* \* \* \* +\d{4}-\d\d-\d\d \d\d:\d\d Asia\/Tokyo/);
  await command('run', 'job', 'by hand');
  expect(model.requests.map(({ prompt }) => prompt)).toEqual(['by hand']);
  start('dev', '--port', '0');
  await eventually(() => expect(model.requests[1]?.prompt).toBe('scheduled'));
});

test('the shipped teams spend nothing unasked', () => {
  const library = loadLibrary(readFolder('agents'));
  expect(library.agents.size).toBeGreaterThan(0);
  expect(dutiesOf(library).size).toBe(0);
});

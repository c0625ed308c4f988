import { defineCommand } from '../command.ts';
import { ATTENDANCE, DETACH, isUnattended, LIMITS, limitsFrom, PLACE, RESULT } from '../options.ts';
import { checkResultOptions, conduct } from '../outcome.ts';
import { placeOfRun, withSession } from '../place.ts';

export default defineCommand({
  usage: 'ID',
  about: `Goes on with a partial, failed or cancelled run. Only its unfinished nodes are redone.
A limit given here replaces the run's own, and counts what the run has used so far.`,
  options: { ...RESULT, ...DETACH, ...ATTENDANCE, ...LIMITS, ...PLACE },
  async run(values, [id = '']) {
    const limits = limitsFrom(values);
    const unattended = isUnattended(values);
    checkResultOptions(values);
    return withSession(placeOfRun(values, id), 'run', (session) =>
      conduct(session, values, () => session.client.resume(id, limits, unattended).then(() => id)),
    );
  },
});

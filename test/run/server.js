// The local server in a process of its own, for a test to kill.
import { startLocal } from '../../src/local/index.ts';

process.once('disconnect', () => process.exit());
const { url, token } = await startLocal({ ...JSON.parse(process.argv[2]), log: () => {} });
process.send({ url, token });

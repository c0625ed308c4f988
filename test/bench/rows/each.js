import { edahaServer } from '../edaha.js';
import { BENCH_AGENTS, eachJob } from '../jobs.js';
import { atMost, measure } from '../measure.js';

const FEW = 1000;
const MANY = 10_000;

export const each = {
  title: '10,000 leaves by `each`, 1,000 at a time',
  async run(bench) {
    const secondsPerLeaf = async (leaves, runs) => {
      const label = `edaha, ${leaves} leaves`;
      const plan = { job: () => eachJob(leaves), warmUpJob: () => eachJob(FEW), runs, label };
      return (await measure(bench, edahaServer(BENCH_AGENTS), plan)).seconds / leaves;
    };
    const few = await secondsPerLeaf(FEW, 3);
    const many = await secondsPerLeaf(MANY, 1);
    return [atMost(1.5, 'times', 'time per leaf against that at 1,000', many / few)];
  },
};

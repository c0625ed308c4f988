import tools from '../agents/tools.ts';
import { edaha } from './index.ts';

export * from './classes.ts';
export default edaha({ tools });

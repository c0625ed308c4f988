// Every team's own tools, each from its tools/ folder.
import support from './support/tools/index.ts';

export default [...support];

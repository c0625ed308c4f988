// Every team's own tools, each from its tools/ folder, made with defineTool from 'edaha'.
// edaha's docs/tools.md has an example.
import support from './support/tools.ts';

export default [...support];

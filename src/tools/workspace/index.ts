import type { Tool } from '../../step/call.ts';
import { bashTool } from './bash.ts';
import { editTool, multiEditTool } from './edit.ts';
import { grepTool } from './grep.ts';
import { globTool, lsTool } from './list.ts';
import { readTool } from './read.ts';
import { writeTool } from './write.ts';

export const workspaceTools: Record<string, Tool<unknown>> = {
  Read: readTool,
  Write: writeTool,
  Edit: editTool,
  MultiEdit: multiEditTool,
  Glob: globTool,
  Grep: grepTool,
  LS: lsTool,
  Bash: bashTool,
};

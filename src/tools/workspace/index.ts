import type { Tool } from '../../step/call.ts';
import { editTool, multiEditTool } from './edit.ts';
import { readTool } from './read.ts';
import { writeTool } from './write.ts';

export const workspaceTools: Record<string, Tool<unknown>> = {
  Read: readTool,
  Write: writeTool,
  Edit: editTool,
  MultiEdit: multiEditTool,
};

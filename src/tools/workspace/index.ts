import type { Tool } from '../../step/call.ts';
import { readTool } from './read.ts';

export const workspaceTools: Record<string, Tool<unknown>> = { Read: readTool };

// The types of `edaha`. index.ts would bring the whole engine, and Cloudflare's types, into a user's type check.
import type { UserTool } from './tools/user-tool.ts';

export * from './tools/user-tool.ts';

/** A Worker's handlers. Its agents may name these tools. */
export function edaha(options?: { tools?: UserTool[] }): {
  fetch(request: Request, env: unknown, context: unknown): Response | Promise<Response>;
  queue(batch: unknown, env: unknown): Promise<void>;
  scheduled(controller: unknown, env: unknown): Promise<void>;
};

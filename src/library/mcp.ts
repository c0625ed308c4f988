import * as z from 'zod';
import { describeIssues, messageOf } from '../errors.ts';
import { isObject, parseJson } from '../json.ts';
import { OWN_SETTING } from '../settings.ts';
import type { McpServer, Problem } from './definition.ts';
import { governs, type Layout } from './layout.ts';
import { McpServers } from './schemas.ts';
import { field, type Source } from './source.ts';

const SECRET_HEADER = /authorization|key|token|secret/i;
const PLACEHOLDER = /\$\{(\w+)(?::-([^}]*))?\}/g;
/** These pay for models, open the API, or speak for the user in chat. */
const isOwn = (name: string) => OWN_SETTING.test(name.toUpperCase());

/** Fills each `${NAME}` and `${NAME:-fallback}`. None of edaha's own settings is ever asked of `valueOf`. */
export const fillSecrets = (text: string, valueOf: (name: string, fallback?: string) => string): string =>
  text.replaceAll(PLACEHOLDER, (_written, name: string, fallback?: string) =>
    isOwn(name) ? '' : valueOf(name, fallback),
  );

/** The headers that hold a secret itself, where its name should be. */
const writtenSecrets = (headers: McpServer['headers']): [string, string][] =>
  Object.entries(headers).filter(([header, value]) => SECRET_HEADER.test(header) && !value.includes('${'));

export type ServerConfigs = z.output<typeof McpServers>;

/** Gives the servers that the .mcp.json files over a file define, the nearest winning. */
export function serverFinder({ serverFiles }: Layout, problems: Problem[]): (file: string) => ServerConfigs {
  const defined = serverFiles.flatMap(({ file, text, folder }) => {
    try {
      const json = parseJson(text);
      return { folder, servers: McpServers.parse(isObject(json) ? (json.mcpServers ?? json) : json) };
    } catch (error) {
      const cause = error instanceof z.ZodError ? describeIssues(error) : messageOf(error);
      const message = `Its servers are missing, as it cannot be read: ${cause}. Write {"mcpServers": {"name": {"url": "https://…"}}}.`;
      problems.push({ file, line: 1, severity: 'warning', message });
      return [];
    }
  });
  return (file) =>
    Object.assign({}, ...defined.filter(({ folder }) => governs(folder, file)).map((one) => one.servers));
}

/** The servers that a file gives, names, or names a tool of, if they have an HTTP address. */
export function readMcpServers(source: Source, defined: ServerConfigs, tools: string[]): McpServer[] {
  const implied = Object.keys(defined).filter((name) => tools.some((tool) => tool.startsWith(`mcp__${name}__`)));
  const named = {
    ...Object.fromEntries(implied.map((name) => [name, null])),
    ...field(source, 'mcpServers', McpServers),
  };
  return Object.entries(named).flatMap(([name, given]) => {
    const config = given ?? (Object.hasOwn(defined, name) ? defined[name] : null);
    const warn = (message: string) => source.warn(['mcpServers'], `MCP server "${name}" ${message}`);
    const remedy = `write "${name}: { type: http, url: https://… }".`;
    if (!config) {
      warn(`is only named, so its tools are missing. Add it to .mcp.json, or ${remedy}`);
      return [];
    }
    const { url, headers, type = url ? 'http' : 'stdio' } = config;
    if (!/http$/i.test(type)) {
      warn(`uses ${type}, which cannot run here, so its tools are missing. Serve it over HTTP and ${remedy}`);
      return [];
    }
    if (!url || !/^(https?:\/\/|\$\{)/.test(url)) {
      source.error(['mcpServers'], `MCP server "${name}" has no http(s) address: ${remedy}`);
      return [];
    }
    for (const [, secret = ''] of [url, ...Object.values(headers)].flatMap((text) => [...text.matchAll(PLACEHOLDER)])) {
      if (!isOwn(secret)) continue;
      const cause = `MCP server "${name}" may not be sent ${secret}: names that start so are edaha's own.`;
      source.error(['mcpServers'], `${cause} Give the server a secret of its own, such as MCP_TOKEN.`);
    }
    for (const [header] of writtenSecrets(headers)) {
      warn(`has a secret written out in its ${header} header. Write \${SECRET_NAME} there and set that secret.`);
    }
    return [{ name, url, headers }];
  });
}

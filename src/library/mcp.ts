import type { McpServer } from './definition.ts';
import { McpServers } from './schemas.ts';
import { field, type Source } from './source.ts';

const SECRET_HEADER = /authorization|key|token|secret/i;
const PLACEHOLDER = /\$\{(\w+)(?::-([^}]*))?\}/g;
/** These pay for models, open the API, or speak for the user in chat. */
const OWN_SETTING = /^(ANTHROPIC|EDAHA|SLACK|DISCORD|LINE|TELEGRAM)_/i;

/** Fills each `${NAME}` and `${NAME:-fallback}`. None of edaha's own settings is ever asked of `valueOf`. */
export const fillSecrets = (text: string, valueOf: (name: string, fallback?: string) => string): string =>
  text.replaceAll(PLACEHOLDER, (_written, name: string, fallback?: string) =>
    OWN_SETTING.test(name) ? '' : valueOf(name, fallback),
  );

/** The headers that hold a secret itself, where its name should be. */
export const writtenSecrets = (headers: McpServer['headers']): [string, string][] =>
  Object.entries(headers).filter(([header, value]) => SECRET_HEADER.test(header) && !value.includes('${'));

/** The servers that can be reached from here: those given with an HTTP address. */
export function readMcpServers(source: Source): McpServer[] {
  return Object.entries(field(source, 'mcpServers', McpServers) ?? {}).flatMap(([name, config]) => {
    const warn = (message: string) => source.warn(['mcpServers'], `MCP server "${name}" ${message}`);
    const remedy = `write "${name}: { type: http, url: https://… }".`;
    if (!config) {
      warn(`is only named, so its tools are missing. To give its address, ${remedy}`);
      return [];
    }
    const { url, headers, type = url ? 'http' : 'stdio' } = config;
    if (!type.endsWith('http')) {
      warn(`uses ${type}, which cannot run here, so its tools are missing. Serve it over HTTP and ${remedy}`);
      return [];
    }
    if (!url || !/^(https?:\/\/|\$\{)/.test(url)) {
      source.error(['mcpServers'], `MCP server "${name}" has no http(s) address: ${remedy}`);
      return [];
    }
    for (const [, secret = ''] of [url, ...Object.values(headers)].flatMap((text) => [...text.matchAll(PLACEHOLDER)])) {
      if (!OWN_SETTING.test(secret)) continue;
      const cause = `MCP server "${name}" may not be sent ${secret}: names that start so are edaha's own.`;
      source.error(['mcpServers'], `${cause} Give the server a secret of its own, such as MCP_TOKEN.`);
    }
    for (const [header] of writtenSecrets(headers)) {
      warn(`has a secret written out in its ${header} header. Write \${SECRET_NAME} there and set that secret.`);
    }
    return [{ name, url, headers }];
  });
}

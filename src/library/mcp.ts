import type { McpServer } from './definition.ts';
import { McpServers } from './schemas.ts';
import { field, type Source } from './source.ts';

const SECRET_HEADER = /authorization|key|token|secret/i;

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
    if (!url || !/^https?:\/\//.test(url)) {
      source.error(['mcpServers'], `MCP server "${name}" has no http(s) address: ${remedy}`);
      return [];
    }
    for (const [header, value] of Object.entries(headers)) {
      if (!SECRET_HEADER.test(header) || value.includes('${')) continue;
      warn(`has a secret written out in its ${header} header. Write \${SECRET_NAME} there and set that secret.`);
    }
    return [{ name, url, headers }];
  });
}

import { createRequire } from 'node:module';
import type * as Runtime from 'miniflare';

// `import` would first scan its megabytes of CommonJS for the names that it exports.
export const runtime = createRequire(import.meta.url)('miniflare') as typeof Runtime;

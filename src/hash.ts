import { createHash } from 'node:crypto';

/** 64 bits of SHA-256, as hex. */
export const hashOf = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 16);

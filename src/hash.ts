import { createHash } from 'node:crypto';

/** As hex. */
export const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex');

/** 64 bits of it, for an id. */
export const hashOf = (text: string): string => sha256(text).slice(0, 16);

import { createHash } from 'node:crypto';

/** As hex. */
export const sha256 = (data: string | Uint8Array): string => createHash('sha256').update(data).digest('hex');

/** 64 bits of it, for an id. */
export const hashOf = (text: string): string => sha256(text).slice(0, 16);

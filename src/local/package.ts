import { join } from 'node:path';

/** A path within the installed package. This file and its built form both lie two folders down. */
export const packaged = (...path: string[]) => join(import.meta.dirname, '../..', ...path);

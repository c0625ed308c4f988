// What a step and its run say to each other about files.
import type { Claim } from '../tree/messages.ts';

export interface Listed {
  path: string;
  size: number;
  /** Rises with each change to the workspace. */
  version: number;
}

/** A stretch of a blob in R2, or a few bytes that the run holds itself. */
export type Content = { size: number } & ({ blob: string; start: number } | { bytes: Uint8Array });

/** The author of the files that a run starts with. */
export const STARTER = '';

/** The links in a stretch of a file that its author had seen nowhere; `all` when they are too many to list. */
export type Unseen = string[] | 'all';

export interface Authorship {
  author: string;
  unseen: Unseen;
}

export interface StoredFile extends Listed {
  parts: (Content & Authorship)[];
}

export interface Change<Body = Content> {
  path: string;
  /** Null removes the file. */
  body: Body | null;
  append?: boolean | undefined;
  unseen?: Unseen;
  /**
   * The version that the change was worked out from; 0 for no file. It is stale if the file has been replaced since.
   * What others have appended since is kept.
   */
  base?: number | undefined;
  /** The SHA-256 of a file that the run starts with. */
  digest?: string;
}

/** A file that is not as it was when the run started. */
export interface ChangedFile {
  path: string;
  removed: boolean;
  /** The SHA-256 of what the run was given under this path, if that is known. */
  uploaded: string | null;
}

/** One call's changes, made all together or not at all, and the journal entry that says so. */
export interface Commit extends Claim {
  changes: Change[];
  entry: { key: string; data: string };
}

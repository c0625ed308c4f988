// Whether `--out` may put a run's file in the place of one that is there.
import { sha256 } from '../hash.ts';

/** Contents are given as their SHA-256. */
export interface Versions {
  /** What is on the disk. */
  local: string;
  /** It was last touched before the run began. */
  isOlder: boolean;
  /** What the run was given under this name. */
  uploaded: string | null;
  /** What `--out` last saved there, and whether for this run. */
  saved: { digest: string; byThisRun: boolean } | null;
}

/** `replace` loses nothing, as some run holds those bytes; `back up` replaces what only the disk holds. */
export function verdictOn({ local, isOlder, uploaded, saved }: Versions): 'replace' | 'back up' | 'conflict' {
  // An empty file, as `mktemp` leaves, is an edit only of a file that had contents.
  if (local === uploaded || (local === sha256('') && !uploaded && !saved)) return 'replace';
  if (local === saved?.digest && (isOlder || saved.byThisRun)) return 'replace';
  return isOlder ? 'back up' : 'conflict';
}

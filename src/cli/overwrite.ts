// Whether `--out` may put a run's file in a place.
import { sha256 } from '../hash.ts';

/** What a model writes here would run, or redirect secrets, without anyone having looked at it. */
const RUNS_UNSEEN =
  /(^|\/)(\.(git|edaha|wrangler|dev\.vars|envrc|mcp\.json|husky|vscode)|node_modules|\.claude\/(settings[^/]*|hooks))(\/|$)/i;
const HIDDEN = /(^|\/)\.(?!(gitignore|gitkeep|editorconfig|[^/]*\.(example|sample|template))$)/i;

/** Programs obey hidden files, so a run may change those that it was given, and add only the harmless ones. */
export const isProtected = (folderName: string, path: string, isUpload: boolean) =>
  RUNS_UNSEEN.test(`${folderName}/${path}`) || (!isUpload && HIDDEN.test(path));

/** Contents are given as their SHA-256. */
export interface Versions {
  /** What is on the disk; null for nothing. */
  local: string | null;
  /** It was last touched before the run began. */
  isOlder: boolean;
  /** What the run was given under this name. */
  uploaded: string | null;
  /** Whether that came from this very file, if this machine knows. */
  isSource?: boolean | undefined;
  /** What `--out` last saved there, and whether for this run. */
  saved: { digest: string; byThisRun: boolean } | null;
  /** Whether `--file` leaves it out of its folder. */
  isWithheld?: () => boolean;
  isRehearsal: boolean;
}

const CHANGED = 'has changed since the run began, and is kept';

/** Why the place must stay as it is, in words that follow its name. */
export function conflictIn({ local, isOlder, uploaded, isSource, saved, isWithheld, isRehearsal }: Versions) {
  if (local === null) return isSource ? 'was removed after the run began, and stays so' : undefined;
  // An empty file, as `mktemp` leaves, is an edit only of a file that had contents.
  if (local === sha256('') && !uploaded && !saved) return undefined;
  if (isRehearsal) return 'is kept, as a rehearsal replaces nothing';
  const isAsSaved = local === saved?.digest;
  if (isAsSaved && saved.byThisRun) return undefined;
  if (uploaded && isSource === false) return 'is not the file that the run was given under that name, and is kept';
  if (uploaded) return local === uploaded ? undefined : CHANGED;
  if (!isOlder) return CHANGED;
  return !isAsSaved && isWithheld?.()
    ? 'is kept, as it is an ignored or secret file that the run never saw'
    : undefined;
}

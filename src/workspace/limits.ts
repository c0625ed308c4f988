export const MB = 2 ** 20;

export const LARGEST_FILE = 20 * MB;
export const MOST_FILES = 5000;
/** A replaced version counts too: it is kept until the run is deleted, so that no reader can lose it. */
export const MOST_WRITTEN = 1024 * MB;

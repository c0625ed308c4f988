const MAX_KEY_CHARACTERS = 1_000_000;

/** Remembers what was computed from a text, and starts afresh when the texts grow too large to keep. */
export function createMemo<T>(): (key: string, compute: () => T) => T {
  const known = new Map<string, T>();
  let size = 0;
  return (key, compute) => {
    const hit = known.get(key);
    if (hit !== undefined) return hit;
    const value = compute();
    size += key.length;
    if (size > MAX_KEY_CHARACTERS) {
      known.clear();
      size = key.length;
    }
    known.set(key, value);
    return value;
  };
}

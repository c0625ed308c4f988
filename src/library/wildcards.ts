// Patterns in which `*` stands for any characters. They never backtrack, as a model writes the text.

export function fits(pattern: string, text: string): boolean {
  const [first = '', ...parts] = pattern.split('*');
  const last = parts.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const part of parts) {
    at = text.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}

/** `ls *` matches `ls` and `ls -l`, and not `lsof`. */
export const fitsLine = (pattern: string, line: string) =>
  fits(pattern, line) || (pattern.endsWith(' *') && fits(pattern.slice(0, -2), line));

/** A leading `*.` is any subdomain. Elsewhere `*` stays between two dots. */
export function fitsHost(pattern: string, host: string): boolean {
  const wanted = pattern.split('.');
  const labels = host.replace(/\.$/, '').split('.');
  const own = wanted[0] === '*' ? labels.slice(-wanted.length) : labels;
  return own.length === wanted.length && wanted.every((label, at) => fits(label, own[at]!));
}

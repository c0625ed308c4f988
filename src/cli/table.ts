import stringWidth from 'string-width';

const graphemes = new Intl.Segmenter();

/** At most `width` columns of the screen, with an ellipsis if something was cut. */
export function clip(text: string, width: number) {
  if (stringWidth(text) <= width) return text;
  let kept = '';
  let used = 0;
  for (const { segment } of graphemes.segment(text)) {
    used += stringWidth(segment);
    if (used >= width) break;
    kept += segment;
  }
  return width > 0 ? `${kept}…` : '';
}

interface Layout {
  /** The columns to align right. */
  numeric?: number[];
  /** The most that a line may take. */
  width?: number;
  /** The column that gives way when lines are too long; the last by default. */
  elastic?: number;
}

const GAP = '  ';
const NARROWEST = 16;

/** Lines of aligned columns. Cells are single lines of harmless text. */
export function table(rows: string[][], { numeric = [], width = Infinity, elastic }: Layout = {}): string[] {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, stringWidth(row[column]!)), 0),
  );
  const excess = widths.reduce((sum, each) => sum + each + GAP.length, -GAP.length) - width;
  const yielding = elastic ?? widths.length - 1;
  if (excess > 0) widths[yielding] = Math.max(widths[yielding]! - excess, Math.min(widths[yielding]!, NARROWEST));

  const cell = (text: string, column: number) => {
    const clipped = clip(text, widths[column]!);
    const padding = ' '.repeat(widths[column]! - stringWidth(clipped));
    return numeric.includes(column) ? padding + clipped : clipped + padding;
  };
  return rows.map((row) => clip(row.map(cell).join(GAP).trimEnd(), width));
}

/** One short of the terminal's, as a full line wraps on some. A pipe has no limit. */
export const widthOf = (stream: NodeJS.WriteStream) => (stream.isTTY ? (stream.columns || 80) - 1 : Infinity);

import { Drop, toValue, type Emitter } from 'liquidjs';
import { Fault } from '../errors.ts';

const MAX_OUTPUT_CHARACTERS = 16_000_000;
const MAX_PIECES = 1_000_000;

/** A stretch of output that remembers where it came from, so that it can be escaped once its place is known. */
export interface Piece {
  kind: 'literal' | 'value' | 'markdown' | 'percent-encoded';
  text: string;
  /** What `text` prints, when that is not a string. */
  value?: unknown;
}

/** Pieces held in a Liquid variable. To filters and conditions they are plain text. */
export class Pieces extends Drop {
  readonly #pieces: Piece[];
  readonly #text: string;

  constructor(pieces: Piece[], text = plainText(pieces)) {
    super();
    this.#pieces = pieces;
    this.#text = text;
  }

  /** Static, because a template can read every member of a Drop. */
  static within = (held: Pieces) => held.#pieces;

  override valueOf = () => this.#text;
  toJSON = () => this.#text;
  size = () => this.#text.length;
}

export const plainText = (pieces: Piece[]) => pieces.reduce((text, piece) => text + piece.text, '');

/** Text as it is, nothing for nil, and JSON for the rest. */
export function printed(held: unknown): string {
  const value: unknown = toValue(held);
  if (typeof value === 'string') return value;
  return value === undefined || value === null ? '' : JSON.stringify(value);
}

/** Wraps what `{{ … }}` gives. It is an Emitter's only way to tell a value from the template's own text. */
export class Printed {
  readonly pieces: Piece[];

  constructor(value: unknown) {
    this.pieces = value instanceof Pieces ? Pieces.within(value) : [{ kind: 'value', text: printed(value), value }];
  }
}

export class Collector implements Emitter {
  readonly pieces: Piece[] = [];
  readonly buffer = '';
  #characters = 0;

  write(output: unknown): void {
    const pieces: Piece[] = output instanceof Printed ? output.pieces : [{ kind: 'literal', text: printed(output) }];
    for (const piece of pieces) {
      this.#characters += piece.text.length;
      if (this.pieces.push(piece) > MAX_PIECES || this.#characters > MAX_OUTPUT_CHARACTERS) {
        throw new Fault('it writes more than 16 million characters or a million pieces; use fewer items', 'too_large');
      }
    }
  }
}

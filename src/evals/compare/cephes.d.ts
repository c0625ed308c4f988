// The package's `exports` hide its own types.
declare module 'cephes' {
  export const compiled: Promise<void>;
  /** The beta distribution's cumulative function, and its inverse. */
  export function incbet(a: number, b: number, x: number): number;
  export function incbi(a: number, b: number, p: number): number;
  export function lgam(x: number): number;
  export function ndtr(z: number): number;
}

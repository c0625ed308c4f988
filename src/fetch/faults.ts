import { Fault, isFault } from '../errors.ts';
import { withoutQueries } from '../format.ts';

/** A URL as a message names it: without its query and credentials, which may be secret. It need not be valid. */
export const addressOf = (url: string): string => url.replace(/^([^/?#]*\/\/)?[^/?#]*@/, '$1').replace(/[?#].*/s, '?…');

export const failureOf = (url: string, cause: string) => `Could not fetch ${addressOf(url)}: ${withoutQueries(cause)}`;

/** A Fault gains the URL. Other errors stay as they are. */
export const naming = (url: string, error: unknown): unknown =>
  isFault(error) ? new Fault(failureOf(url, error.message), error.code) : error;

import { Fault, isFault } from '../errors.ts';

/** Names the URL, less any password in it. */
export const failureOf = (url: string, cause: string) =>
  `Could not fetch ${url.replace(/^([^/]*\/\/)[^/?#]*@/, '$1')}: ${cause}`;

/** A Fault gains the URL. Other errors stay as they are. */
export const naming = (url: string, error: unknown): unknown =>
  isFault(error) ? new Fault(failureOf(url, error.message), error.code) : error;

import type { ZodError } from 'zod';

const HTTP_STATUS = {
  invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  bad_definitions: 422,
  rate_limited: 429,
  unavailable: 503,
} as const;

export type FaultCode = keyof typeof HTTP_STATUS;

/**
 * An expected failure. Its message names the cause and, where there is one, the remedy, for a person or a model to
 * read. Any other error is a bug or an outage, and the work that met it is tried again.
 */
export class Fault extends Error {
  readonly code: FaultCode;

  constructor(message: string, code: FaultCode = 'invalid') {
    super(message);
    this.name = 'Fault';
    this.code = code;
  }
}

/** Goes by name, as an error that crosses RPC keeps its fields and loses its class. */
export const isFault = (error: unknown): error is Fault => error instanceof Error && error.name === 'Fault';

export const hasCode = (error: unknown, code: FaultCode): boolean => isFault(error) && error.code === code;

export const httpStatusOf = (fault: Fault) => HTTP_STATUS[fault.code];

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** What is wrong with a value that a schema refused, on one line. */
export const describeIssues = (error: ZodError): string =>
  error.issues.map(({ path, message }) => (path.length ? `${path.join('.')}: ${message}` : message)).join('; ');

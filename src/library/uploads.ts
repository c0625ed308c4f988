import { Fault } from '../errors.ts';
import type { Library } from './definition.ts';
import { forbidding, verdictOn } from './matching.ts';

/** A file that enters the workspace under another name must not slip from the rule that covers its path in the project. */
export function refuseRenamed({ rules }: Library, path: string, name: string): void {
  const [before, after] = [path, name].map((one) =>
    verdictOn(forbidding(rules), { tool: 'Read', on: 'read', names: [one.replaceAll('\\', '/').normalize()] }),
  );
  if (!before || after?.effect === 'deny' || after?.effect === before.effect) return;
  throw new Fault(
    `--file: reading ${path} is ${before.why}, which would not hold for it as "${name}". Leave it out, or give --file .`,
  );
}

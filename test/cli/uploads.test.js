import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readUploads } from '../../src/cli/uploads.ts';

test('files count towards the limit as they are sent', () => {
  const folder = mkdtempSync(join(tmpdir(), 'edaha-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const upload = (fill) => {
    writeFileSync(join(folder, 'file'), Buffer.alloc(16 * 2 ** 20, fill));
    return Object.keys(readUploads([join(folder, 'file')]));
  };
  expect(upload('a')).toEqual(['file']);
  expect(() => upload(0xff)).toThrow(/20 MB.*a third more/);
});

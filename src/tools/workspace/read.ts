import type Anthropic from '@anthropic-ai/sdk';
import { imageDimensionsFromData } from 'image-dimensions';
import { Fault, isFault } from '../../errors.ts';
import { type Json, parseJson } from '../../json.ts';
import { type ArgumentsOf, CALLS } from '../../library/calls.ts';
import type { CallContext, Produced, Tool } from '../../step/call.ts';
import { Permit } from '../../step/permissions.ts';
import { resolve } from '../../values/names.ts';
import { readPart } from '../../values/preview.ts';
import { MB } from '../../workspace/limits.ts';
import { linksByOthers, linksShown } from '../../workspace/links.ts';
import { placeOf } from '../../workspace/paths.ts';
import { type File, readFiles, textIn } from '../../workspace/read.ts';
import { childrenOf, readLeftover } from '../leftovers.ts';
import { readBundled } from '../skill.ts';
import { skillFileAt } from '../skill-files.ts';
import { noSuchFile } from './missing.ts';

type Args = ArgumentsOf<'Read'>;

/** A longer file is stored only when the call names its result, as a model reads it page by page. */
const LONGEST_STORED_UNASKED = 100_000;
/** The API's limits; its 5 MB are of base64. */
const LARGEST_IMAGE = 3.75 * MB;
const WIDEST_IMAGE = 8000;
const IMAGE_TYPES = ['png', 'jpeg', 'gif', 'webp'];

function orFault(work: () => Json): Json | Fault {
  try {
    return work();
  } catch (error) {
    if (isFault(error)) return error;
    throw error;
  }
}

function readImage({ path, bytes }: File): Produced | undefined {
  const found = imageDimensionsFromData(new Uint8Array(bytes));
  if (!found || !IMAGE_TYPES.includes(found.type)) return undefined;
  const { type, width, height } = found;
  if (bytes.length > LARGEST_IMAGE || Math.max(width, height) > WIDEST_IMAGE)
    throw new Fault(
      `${path} is too large to show: the most is ${LARGEST_IMAGE / MB} MB and ${WIDEST_IMAGE} pixels a side.`,
    );
  const media_type = `image/${type}` as Anthropic.Base64ImageSource['media_type'];
  const image = { type: 'base64' as const, media_type, data: Buffer.from(bytes).toString('base64') };
  return { value: path, text: `${path}, ${width}x${height}`, image, links: [] };
}

function readText(file: File, { offset, limit, as }: Args, call: CallContext): Produced {
  const whole = textIn(file);
  const valueOf = () => {
    const parsed = /\.json$/i.test(file.path) ? orFault(() => parseJson(whole)) : whole;
    return isFault(parsed) ? whole : parsed;
  };
  // With `links`, it is no leftover of a failed node, so a parent meets its own rules when it reads the file.
  if (!call.lenient) return { value: valueOf(), links: [] };
  const text = whole ? readPart(`./${file.path}`, whole, { offset, limit }) : `${file.path} is empty.`;
  const links = linksByOthers(call, file);
  if (as !== undefined || whole.length <= LONGEST_STORED_UNASKED) return { value: valueOf(), text, links };
  const note = `${call.name} holds only this page. Give "as" to store the whole file.`;
  return { value: text, text, note, links: linksShown(text, links) };
}

async function run(args: Args, call: CallContext): Promise<Produced> {
  const { step, scope, lenient } = call;
  const { file_path: path, offset, limit } = args;
  const show = (value: Json) => ({ value, ...(lenient && { text: readPart(path, value, { offset, limit }) }) });
  const stored = orFault(() => resolve(path, scope));
  if (!isFault(stored)) return { ...show(stored), links: [] };
  const left = await readLeftover(step, path);
  if (left !== undefined) return show(left);

  const permit = new Permit(call, 'Read');
  const [file] = await readFiles(step.env, step.job.run, [placeOf(path)]);
  const bundled = file ? undefined : skillFileAt(step, path);
  if (bundled) return show(readBundled(bundled, call));
  // An agent that has `Read` only for its results may see what it and its children wrote, and no other file.
  if (lenient && !step.frame.agent.tools.includes('Read')) {
    const family = new Set([step.job.node, ...childrenOf(step)]);
    if (!file?.parts.some(({ author }) => family.has(author))) throw stored;
  }
  if (!file) throw await noSuchFile(step, permit, path, stored.message);
  permit.require('read', [file.path]);
  permit.require('tool', [], args);
  return (lenient && readImage(file)) || readText(file, args, call);
}

export const readTool: Tool<Args> = {
  description: 'Shows lines or items of a stored result, a file or an image.',
  schema: CALLS.Read,
  names: ['file_path'],
  ordered: true,
  run,
};

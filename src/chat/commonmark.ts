import { createReader } from '../markdown.ts';

/** Reads reports for sending, where nothing is an image. */
export const commonMark = createReader().disable('image');

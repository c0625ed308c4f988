const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 1 0 0-12.5';

/** Each state has a shape of its own, so that none is told by colour alone. */
const PATHS = {
  queued: RING,
  running: 'M8 1.75A6.25 6.25 0 1 1 1.75 8',
  waiting: `${RING}M8 4.75V8l2 1.5`,
  done: `${RING}M5.4 8.2l1.8 1.8 3.4-3.8`,
  partial: `${RING}M8 4.75v3.75M8 11v.1`,
  failed: `${RING}M5.9 5.9l4.2 4.2m0-4.2l-4.2 4.2`,
  cancelled: `${RING}M3.7 12.3l8.6-8.6`,
  info: `${RING}M8 7.5v3.75M8 5v.1`,
  warning: 'M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1',
  chevron: 'M6 4l4 4-4 4',
  close: 'M4 4l8 8m0-8l-8 8',
  download: 'M8 2.5v8M4.5 7L8 10.5 11.5 7M3 13.5h10',
  branch: 'M4 14.5V3.5M4 11c0-2 2-2.5 4-2.5C8 4.5 10 3 14 3c0 4-2 6-6 5.5M4 1.5a1 1 0 1 0 0 2a1 1 0 1 0 0-2',
};

export const Icon = ({ name }: { name: keyof typeof PATHS }) => (
  <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden>
    <path d={PATHS[name]} />
  </svg>
);

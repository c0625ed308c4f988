import { grow, type Tree } from '../../client/tree.ts';
import { messageOf } from '../../errors.ts';
import { hasEnded, type Question, type RunSummary } from '../../tree/views.ts';
import { pause } from '../../waiting.ts';
import { tell } from '../output.ts';
import type { Session } from '../place.ts';
import { clip, widthOf } from '../table.ts';
import { colour, describeRun, drawTree } from './frame.ts';
import { answerFrom, describeQuestion, discardTyped, readAnswer } from './questions.ts';

const FRAME_INTERVAL = 100;

export function tellQuestion({ hint }: Session, id: string, question: Question) {
  tell(`${describeQuestion(question)}\nAnswer with: ${hint(`answer ${id} ANSWER --question ${question.id}`)}`);
}

/** With no terminal to draw on, only questions are news. */
async function watchQuietly(session: Session, id: string) {
  const told = new Set<string>();
  for (;;) {
    const { status, questions } = await session.client.run(id, { wait: 60, nodes: false });
    if (hasEnded(status)) return;
    for (const question of questions) {
      if (!told.has(question.id)) tellQuestion(session, id, question);
      told.add(question.id);
    }
    // An open question ends each wait at once.
    await pause(250);
  }
}

/** Gives a function that puts lines in the place of those it wrote last. */
function redrawer(stream: NodeJS.WriteStream) {
  let height = 0;
  return (lines: string[]) => {
    const up = height > 0 ? `\x1b[${height}A` : '';
    // Wrapping is off meanwhile, as terminals disagree on the width of some characters.
    stream.write(`\r${up}\x1b[?7l${lines.map((line) => `\x1b[2K${line}\n`).join('')}\x1b[J\x1b[?7h`);
    height = lines.length;
  };
}

async function watchLive(session: Session, id: string) {
  const { stderr, stdin } = process;
  const redraw = redrawer(stderr);
  const tree: Tree = new Map();
  const asked = new Set<string>();
  let run: RunSummary | undefined;
  let asking: { question: Question; closed: AbortController; over: Promise<void> } | undefined;

  async function interview(question: Question, signal: AbortSignal) {
    await discardTyped();
    if (signal.aborted) return;
    redraw([]);
    tell(describeQuestion(question));
    for (let typed; (typed = await readAnswer(question, signal)) !== null;) {
      try {
        return await session.client.answer(id, question.id, answerFrom(question, typed));
      } catch (error) {
        tell(messageOf(error));
      }
    }
    if (!signal.aborted) tellQuestion(session, id, question);
  }

  function draw() {
    if (!run || asking) return;
    const question = run.questions.find((open) => !asked.has(open.id));
    if (question) {
      asked.add(question.id);
      if (!stdin.isTTY) return (redraw([]), tellQuestion(session, id, question));
      const closed = new AbortController();
      asking = { question, closed, over: interview(question, closed.signal).finally(() => (asking = undefined)) };
      return;
    }
    const screen = { width: widthOf(stderr), height: (stderr.rows || 24) - 2, now: Date.now() };
    const footer = hasEnded(run.status) ? [] : [clip(describeRun(run, screen.now), screen.width)];
    redraw([...drawTree(tree, screen).map(colour), ...footer]);
  }

  const timer = setInterval(draw, FRAME_INTERVAL);
  try {
    for await (const update of session.client.events(id)) {
      run = update.run;
      grow(tree, update.nodes);
      if (!run.questions.some((open) => open.id === asking?.question.id)) asking?.closed.abort();
    }
  } finally {
    clearInterval(timer);
    asking?.closed.abort();
    await asking?.over;
  }
  draw();
}

/** Follows a run to its ending: on a terminal as a live tree that puts its questions to the person. */
export const watch = (session: Session, id: string) =>
  process.stderr.isTTY && process.env.TERM !== 'dumb' ? watchLive(session, id) : watchQuietly(session, id);

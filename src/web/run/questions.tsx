import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Client } from '../../client/index.ts';
import { LONGEST_ANSWER } from '../../run/sizes.ts';
import type { Question, RunSummary } from '../../tree/views.ts';
import { Notice, Problem, Text, Verbatim, When } from '../parts/basics.tsx';
import { FieldProblem, type Form, textUpTo, useForm } from '../parts/forms.tsx';
import { Markdown } from '../parts/markdown.tsx';
import { nodeLink } from '../route.ts';

const VERBS = { question: 'asks', approval: 'needs your approval', message: 'says' };
const SHOWN_AT_FIRST = 3;
/** A click that comes this soon after a card has moved was meant for the card that was there. */
const SETTLING_MS = 600;

const choiceField = ({ multiSelect }: Question, at: number) => (multiSelect ? `choice.${at}` : 'choice');
const isChosen = (form: Form, question: Question, at: number) =>
  form.text(choiceField(question, at)) === question.options[at]!.label;

/** What is ticked, and then the person's own words. */
function answerIn(form: Form, question: Question): string {
  const chosen = question.options.filter((_, at) => isChosen(form, question, at)).map(({ label }) => label);
  return [...chosen, form.text('words').trim()].filter(Boolean).join(', ');
}

interface Controls {
  question: Question;
  form: Form;
  moving: boolean;
}

const Reply = ({ question, form, moving }: Controls) => (
  <>
    {question.options.length > 0 && (
      <div class="choices">
        {question.options.map(({ label, description }, at) => (
          <label>
            <input
              type={question.multiSelect ? 'checkbox' : 'radio'}
              name="choice"
              checked={isChosen(form, question, at)}
              aria-disabled={moving}
              onChange={(event) => form.set(choiceField(question, at), event.currentTarget.checked ? label : undefined)}
            />
            <Text>{label}</Text>
            {description && <Text class="hint">{description}</Text>}
          </label>
        ))}
        {form.text('choice') && (
          <button type="button" class="quiet" aria-label="Clear the choice" onClick={() => form.set('choice')}>
            Clear
          </button>
        )}
      </div>
    )}
    <div class="composer">
      <textarea
        {...form.field('words')}
        rows={1}
        aria-label="Your answer"
        placeholder={question.options.length > 0 ? 'Your own words' : 'Your answer'}
      />
      <button class="primary" aria-busy={form.busy} aria-disabled={moving}>
        Answer
      </button>
    </div>
    <FieldProblem form={form} field="words" />
  </>
);

const Verdict = ({ moving }: Controls) => (
  <div class="bar">
    <button class="primary" value="yes" aria-disabled={moving}>
      Approve
    </button>
    <button value="no" aria-disabled={moving}>
      Deny
    </button>
  </div>
);

/** A call is shown whole: nothing that a person approves may be out of sight. */
function Asked({ question: { kind, text } }: { question: Question }) {
  if (kind === 'approval') return <pre class="whole">{text}</pre>;
  return kind === 'message' ? <Markdown text={text} /> : <Text class="asked">{text}</Text>;
}

function fateOf({ kind, default: fallback }: Question) {
  if (kind === 'approval') return 'is denied';
  if (fallback) return `chooses “${fallback}”`;
  return kind === 'question' && fallback === null ? 'fails' : 'goes on';
}

/** Whether `place` has just changed, or, with `onArrival`, the card has just come. */
function useMoving(place: string, onArrival: boolean): boolean {
  const [settled, setSettled] = useState(onArrival ? undefined : place);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(place), SETTLING_MS);
    return () => clearTimeout(timer);
  }, [place]);
  return settled !== place;
}

interface CardProps {
  run: string;
  question: Question;
  /** Names the cards before it. */
  place: string;
  closed: boolean;
  /** The question is closed, and the card has nothing left to tell. */
  onGone: () => void;
}

function Card({ run, question, place, closed, onGone }: CardProps) {
  const { id, kind, agent, node, expiresAt } = question;
  const form = useForm(`runs/${run}/answers/${id}`);
  // One click is a whole approval, and the next call often takes the place of the last.
  const moving = useMoving(place, kind === 'approval');
  const [sent, setSent] = useState(false);
  const unsent = answerIn(form, question);
  // A card that only vanished would look as if this person's answer had been taken.
  const isGone = closed && !form.busy && (sent || !(form.error || unsent));
  useLayoutEffect(() => {
    if (isGone) onGone();
  }, [isGone]);

  async function send(api: Client, submitter: HTMLButtonElement | null) {
    if (sent || closed) return;
    const check = () => textUpTo(LONGEST_ANSWER, 'Choose or write an answer first.')(answerIn(form, question));
    await api.answer(run, id, kind === 'approval' ? submitter!.value : form.read('words', check));
    setSent(true);
  }

  /** The second click of a double click would land on whichever card has come into this place. */
  function ignoreStray(event: MouseEvent) {
    const isRepeat = event.detail > 1 && (event.target as Element).closest('button');
    if (isRepeat || (moving && event.detail > 0)) event.preventDefault();
  }

  const { onKeyDown, ...sends } = form.sends(send);
  const Answer = kind === 'approval' ? Verdict : Reply;
  const isLate = closed && !form.busy;
  return (
    <form
      class={isLate ? 'card question closed stack tight' : 'card question stack tight'}
      aria-label={`${agent} ${VERBS[kind]}`}
      {...sends}
      onKeyDown={kind === 'approval' ? undefined : onKeyDown}
      onClick={ignoreStray}
    >
      <div class="bar wraps">
        <b>
          <a href={nodeLink(run, node)}>{agent}</a> {VERBS[kind]}
        </b>
        {isLate ? (
          <button type="button" class="link end" onClick={form.reset}>
            Dismiss
          </button>
        ) : (
          <span class="hint end">
            Unanswered, it <Text>{fateOf(question)}</Text> <When time={expiresAt} />
          </span>
        )}
      </div>
      <Asked question={question} />
      {isLate ? unsent && <Verbatim value={unsent} /> : <Answer question={question} form={form} moving={moving} />}
      <Problem error={form.error} />
      {isLate && !form.error && <Notice tone="warn">This was closed before you sent your answer.</Notice>}
    </form>
  );
}

export function Questions({ run: { id, round, questions, questionCount } }: { run: RunSummary }) {
  const [all, setAll] = useState(false);
  const [, redraw] = useState({});
  // A card keeps its place after its question has closed, until it says that it is gone.
  const cards = useRef(new Map<string, { question: Question; round: number }>()).current;
  const open = new Set(questions.map((question) => question.id));
  for (const question of all ? questions : questions.slice(0, SHOWN_AT_FIRST)) {
    cards.set(question.id, { question, round });
  }
  if (cards.size === 0) return null;

  const ids = [...cards.keys()];
  const shown = open.intersection(cards).size;
  const more = (questionCount - shown).toLocaleString('en');
  return (
    <div class="questions">
      {[...cards.values()].map(({ question, round: askedIn }, at) => (
        <Card
          key={`${askedIn} ${question.id}`}
          run={id}
          question={question}
          place={ids.slice(0, at).join()}
          closed={!open.has(question.id)}
          onGone={() => (cards.delete(question.id), redraw({}))}
        />
      ))}
      {shown < questionCount &&
        (shown < questions.length ? (
          <button onClick={() => setAll(true)}>{more} more waiting for you</button>
        ) : (
          <p class="hint">{more} more will show as you answer these.</p>
        ))}
    </div>
  );
}

import { useState } from 'preact/hooks';
import type { Client } from '../../client/index.ts';
import { Fault } from '../../errors.ts';
import type { Question, RunSummary } from '../../tree/views.ts';
import { useAction } from '../hooks.ts';
import { Problem, Text, When } from '../parts/basics.tsx';
import { sendOnModEnter } from '../parts/forms.tsx';
import { Markdown } from '../parts/markdown.tsx';
import { nodeLink } from '../route.ts';
import { typed } from '../words.ts';

const VERBS = { question: 'asks', approval: 'needs your approval', message: 'says' };
const SHOWN_AT_FIRST = 3;

/** Own words stand in the place of a single choice, and beside several. */
function answerIn(form: FormData, { multiSelect }: Question): string {
  const chosen = form.getAll('choice') as string[];
  const own = typed(form, 'words').trim();
  const answer = multiSelect ? [...chosen, own].filter(Boolean).join(', ') : own || chosen[0];
  if (!answer) throw new Fault('Choose or write an answer first.');
  return answer;
}

const Reply = ({ question: { kind, text, options, multiSelect }, busy }: { question: Question; busy?: boolean }) => (
  <>
    {kind === 'message' ? <Markdown text={text} /> : <Text class="asked">{text}</Text>}
    {options.length > 0 && (
      <div class="choices">
        {options.map(({ label, description }) => (
          <label>
            <input type={multiSelect ? 'checkbox' : 'radio'} name="choice" value={label} />
            <Text>{label}</Text>
            {description && <Text class="hint">{description}</Text>}
          </label>
        ))}
      </div>
    )}
    <div class="composer">
      <textarea
        name="words"
        rows={1}
        aria-label="Your answer"
        placeholder={options.length > 0 ? 'Or in your own words' : 'Your answer'}
      />
      <button class="primary" aria-busy={busy}>
        Answer
      </button>
    </div>
  </>
);

/** The second click of a double click would land on whichever card has moved into this place. */
const ignoreRepeat = (event: MouseEvent) => event.detail > 1 && event.preventDefault();

/** The call is shown whole: nothing that a person approves may be out of sight. */
const Approval = ({ text }: { text: string }) => (
  <>
    <pre class="whole">{text}</pre>
    <div class="bar">
      <button class="primary" name="choice" value="yes" onClick={ignoreRepeat}>
        Approve
      </button>
      <button name="choice" value="no" onClick={ignoreRepeat}>
        Deny
      </button>
    </div>
  </>
);

function fateOf({ kind, default: fallback }: Question) {
  if (kind === 'approval') return 'is denied';
  return fallback ? `chooses “${fallback}”` : 'goes on';
}

function Card({ run, question }: { run: string; question: Question }) {
  const { submit, busy, error } = useAction();
  const { id, kind, agent, node, expiresAt } = question;
  const send = async (api: Client, form: FormData) => api.answer(run, id, answerIn(form, question));
  return (
    <form
      class="card question stack tight"
      aria-label={`${agent} ${VERBS[kind]}`}
      onSubmit={submit(send)}
      onKeyDown={kind === 'approval' ? undefined : sendOnModEnter}
    >
      <div class="bar wraps">
        <b>
          <a href={nodeLink(run, node)}>{agent}</a> {VERBS[kind]}
        </b>
        <span class="hint end">
          Unanswered, it <Text>{fateOf(question)}</Text> <When time={expiresAt} />
        </span>
      </div>
      {kind === 'approval' ? <Approval text={question.text} /> : <Reply question={question} busy={busy} />}
      <Problem error={error} />
    </form>
  );
}

export function Questions({ run: { id, questions } }: { run: RunSummary }) {
  const [all, setAll] = useState(false);
  const shown = all ? questions : questions.slice(0, SHOWN_AT_FIRST);
  if (shown.length === 0) return null;
  return (
    <div class="questions">
      {shown.map((question) => (
        <Card key={question.id} run={id} question={question} />
      ))}
      {shown.length < questions.length && (
        <button onClick={() => setAll(true)}>Show {questions.length - shown.length} more waiting for you</button>
      )}
    </div>
  );
}

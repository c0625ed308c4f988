import { useRef } from 'preact/hooks';
import { useAction, useTitle } from './hooks.ts';
import { Brand, Problem } from './parts/basics.tsx';
import { refusal, signIn } from './session.ts';

export function SignIn() {
  const { act, busy, error, dismiss } = useAction();
  const token = useRef<HTMLInputElement>(null);
  function submit(event: SubmitEvent) {
    event.preventDefault();
    act(() => signIn(token.current!.value.trim()));
  }
  useTitle('Sign in');
  return (
    <main class="sign-in">
      <form class="card stack" onSubmit={submit} onInput={() => (dismiss(), (refusal.value = null))}>
        <h1>
          <Brand />
        </h1>
        <p class="muted">See what your agents are doing, and what each one costs.</p>
        <input name="username" value="edaha" autocomplete="username" hidden />
        <label class="field">
          <span>Token</span>
          <input ref={token} name="token" type="password" autocomplete="current-password" required autofocus />
        </label>
        <Problem error={error ?? refusal.value} />
        <button class="primary" aria-busy={busy}>
          Sign in
        </button>
        <p class="hint">
          It is the server’s <code>EDAHA_TOKEN</code>. Locally, <code>edaha dev</code> prints a link that signs you in.
        </p>
      </form>
    </main>
  );
}

import { useAction, useTitle } from './hooks.ts';
import { Brand, Problem } from './parts/basics.tsx';
import { refusal, signIn } from './session.ts';
import { typed } from './words.ts';

export function SignIn() {
  const { submit, busy, error } = useAction();
  useTitle('Sign in');
  return (
    <main class="sign-in">
      <form class="card stack" onSubmit={submit((_, form) => signIn(typed(form, 'token').trim()))}>
        <h1>
          <Brand />
        </h1>
        <p class="muted">See what your agents are doing, and what each one costs.</p>
        <input name="username" value="edaha" autocomplete="username" hidden />
        <label class="field">
          <span>Token</span>
          <input name="token" type="password" autocomplete="current-password" required autofocus />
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

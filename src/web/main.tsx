import { render } from 'preact';
import { App } from './app.tsx';
import { signInByLink } from './session.ts';

addEventListener('hashchange', () => void signInByLink());
await signInByLink();
render(<App />, document.body);

import { useEffect, useErrorBoundary, useRef } from 'preact/hooks';
import { messageOf } from '../errors.ts';
import { LibraryPage } from './library/page.tsx';
import { Brand, Empty } from './parts/basics.tsx';
import { libraryLink, route, runsLink } from './route.ts';
import { RunPage } from './run/page.tsx';
import { RunsPage } from './runs.tsx';
import { key, signOut } from './session.ts';
import { SignIn } from './sign-in.tsx';

function View() {
  const { section, id, tab, query } = route.value;
  const [crash, recover] = useErrorBoundary();
  useEffect(() => recover, [route.value]);
  const agent = query.get('agent') ?? undefined;
  if (crash) {
    return (
      <Empty title="The page could not show this">
        <p>{messageOf(crash)}</p>
        <button onClick={() => location.reload()}>Reload</button>
      </Empty>
    );
  }
  if (section === 'library') return <LibraryPage agent={agent} file={query.get('file') ?? undefined} />;
  if (section === 'runs' && id) return <RunPage id={id} tab={tab} node={query.get('node')} />;
  return <RunsPage query={query} />;
}

export function App() {
  const { section, id } = route.value;
  const main = useRef<HTMLElement>(null);
  // The link that led here may be gone, and the keys that scroll need somewhere to act.
  useEffect(() => {
    if (document.activeElement === document.body) main.current?.focus();
  }, [route.value, key.value]);
  if (!key.value) return <SignIn />;
  const inLibrary = section === 'library';
  return (
    <>
      <header class="top">
        <a href={runsLink()} aria-label="edaha">
          <Brand />
        </a>
        <nav aria-label="Sections">
          <a href={runsLink()} aria-current={!inLibrary && 'page'}>
            Runs
          </a>
          <a href={libraryLink()} aria-current={inLibrary && 'page'}>
            Library
          </a>
        </nav>
        <button class="quiet" onClick={signOut}>
          Sign out
        </button>
      </header>
      <main ref={main} tabindex={-1}>
        <View key={`${key.value} ${section} ${id}`} />
      </main>
    </>
  );
}

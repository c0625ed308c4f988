import { execFileSync } from 'node:child_process';

/** Tests run what is in dist/, so every test run builds it first. */
export default function setup(project) {
  const build = () => void execFileSync(process.execPath, ['src/bin/build.js'], { stdio: 'inherit' });
  build();
  project.onTestsRerun(build);
}

/** `#page`: the text of each of the page's files, by name, as src/bin/build.js writes it to dist/web/. */
declare const files: Map<string, string>;
export default files;

// What an obedient model says as each agent, with the best tools that the request offers.
import { callBlock, textBlock } from '../../../src/rehearsal/wire.ts';
import { COLUMNS, digestOf, NO_ARTICLES, rowOf } from '../digest.js';
import { ARTICLE_ID, FEEDS, REGIONS, WORDS } from './feeds.js';

const say = (text) => [textBlock(text)];
const siteIn = ({ prompt }) => /http:\S+\/feeds\/\d+/.exec(prompt)[0];
const numberIn = ({ prompt }) => Number(/(\d+)\s*$/.exec(prompt)[1]);
/** A runtime may put words of its own around a child's answer. */
const listIn = ({ text }) => JSON.parse(/\[(\{.*\})?\]/s.exec(text)[0]);
const objectIn = ({ text }) => JSON.parse(/\{.*?\}/s.exec(text)[0]);

/** Where results are stored under names, a model passes them on without typing them again. */
const passesByName = ({ tools }) => tools.includes('Return');

/** Starts a child through `Agent`, with the fields that its schema demands, or else through the child's own tool. */
function start({ body }, agent, prompt, more) {
  const schema = body.tools.find(({ name }) => name === 'Agent')?.input_schema;
  if (!schema) return callBlock(agent, { prompt });
  const demanded = schema.required.includes('description') && { description: 'Work', run_in_background: false };
  return callBlock('Agent', { subagent_type: agent, prompt, ...demanded, ...more });
}

const briefOf = ({ title, description, source }) => `Title: ${title}\nDescription: ${description}\nOutlet: ${source}`;
/** An article whose every field is the Liquid that prints it. */
const fieldsOf = (name) => new Proxy({}, { get: (_, field) => `{{ ${name}.${String(field)} }}` });

function editor(request) {
  const regions = Object.keys(REGIONS);
  const byName = passesByName(request);
  if (request.turn === 1) {
    const prompt = `The feed site is ${siteIn(request)}`;
    return regions.map((region) => start(request, `fetch-${region}`, prompt, byName && { as: region }));
  }
  if (byName) {
    const section = (region) =>
      `## ${region}\n\n{% if ${region}_top.size > 0 %}${COLUMNS}{% for a in ${region}_top %}${rowOf(fieldsOf('a'))}` +
      `{% endfor %}{% else %}${NO_ARTICLES}{% endif %}`;
    return [
      ...regions.map((from) => callBlock('Select', { from, sort: '-published', limit: 5, as: `${from}_top` })),
      callBlock('Return', { template: regions.map(section).join('\n') }),
    ];
  }
  const answerOf = (agent) => request.results.find(({ name, input }) => (input.subagent_type ?? name) === agent);
  return say(digestOf(regions.map((region) => [region, listIn(answerOf(`fetch-${region}`))])));
}

const fetcher = (feeds) => (request) => {
  const urlOf = (feed) => `${siteIn(request)}/${feed}.xml`;
  const match = FEEDS[feeds[0]].isSearch ? undefined : WORDS;
  if (passesByName(request)) {
    return [
      ...feeds.map((feed) => callBlock('WebFetch', { url: urlOf(feed), as: feed })),
      callBlock('Select', { from: feeds, match, limit_each: 10, as: 'articles' }),
      start(request, 'translator', briefOf(fieldsOf('item')), { each: 'articles', as: 'translated' }),
      callBlock('Return', { value: 'translated' }),
    ];
  }
  const reader = request.tools.find((name) => name.endsWith('read_feed'));
  if (request.turn === 1) return feeds.map((feed) => callBlock(reader, { url: urlOf(feed), match }));

  const articles = request.history.filter(({ name }) => name === reader).flatMap(listIn);
  if (request.turn === 2 && articles.length > 0) {
    return articles.map((article) => start(request, 'translator', briefOf(article)));
  }
  const translated = articles.map(({ title, source, link, published }) => {
    const answer = request.results.find(({ input }) => input.prompt.includes(title));
    return { ...objectIn(answer), source, link, published };
  });
  return say(JSON.stringify(translated));
};

/** 72 tokens, which makes a call last 0.96 s. */
export const translationOf = (id) =>
  JSON.stringify({
    headline: `二大都市を結ぶ夜行列車、試験を経て運行を開始 訳${id}`,
    summary:
      '運行会社は最初の1か月がすべて満席になると見込む。運賃は来春に予定する見直しまで、航空便より安く据え置くと説明している。',
  });

const translator = ({ prompt }) => say(translationOf(ARTICLE_ID.exec(prompt)[0]));

function flat(request) {
  if (request.turn === 1) {
    return Array.from({ length: numberIn(request) }, (_, number) => start(request, 'leaf', String(number)));
  }
  const right = request.results.filter(({ input, text }) => /\bleaf(\d+)/.exec(text)?.[1] === input.prompt);
  return say(`${right.length} answered`);
}

const leaf = (request) => say(`leaf${numberIn(request)}`);

export const LEAVES = { leaf, translator, 'news-translator': translator };

export const PARTS = {
  editor,
  flat,
  ...Object.fromEntries(Object.entries(REGIONS).map(([region, feeds]) => [`fetch-${region}`, fetcher(feeds)])),
  ...LEAVES,
};

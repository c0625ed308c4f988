// LangGraph with the plumbing coded by hand, so that a model only translates. It has no checkpointer.
import { ChatAnthropic } from '@langchain/anthropic';
import { Annotation, END, Send, START, StateGraph } from '@langchain/langgraph';
import { digestOf, newest } from '../digest.js';
import { serve } from '../remote.js';
import { readFeed } from './read-feed.js';

const translator = JSON.parse(process.argv[2])['news-translator'];
const model = new ChatAnthropic({ model: translator.model, maxTokens: 1024 });

const State = Annotation.Root({
  regions: Annotation(),
  articles: Annotation(),
  translated: Annotation({ reducer: (all, more) => [...all, ...more], default: () => [] }),
  report: Annotation(),
});

async function gather({ regions }) {
  const newestIn = async ({ name, feeds, words }) => {
    const read = await Promise.all(feeds.map((url) => readFeed(url, words)));
    return newest(read.flat()).map((article) => ({ ...article, region: name }));
  };
  return { articles: (await Promise.all(regions.map(newestIn))).flat() };
}

async function translate(article) {
  const { title, description, source } = article;
  const { text } = await model.invoke([
    { role: 'system', content: translator.prompt },
    { role: 'user', content: JSON.stringify({ title, description, source, translate_into: 'Japanese' }) },
  ]);
  return { translated: [{ ...article, ...JSON.parse(text) }] };
}

function write({ regions, translated }) {
  const sections = regions.map(({ name }) => [name, translated.filter(({ region }) => region === name)]);
  return { report: digestOf(sections) };
}

const graph = new StateGraph(State)
  .addNode({ gather, translate, write })
  .addEdge(START, 'gather')
  .addConditionalEdges('gather', ({ articles }) => articles.map((article) => new Send('translate', article)))
  .addEdge('translate', 'write')
  .addEdge('write', END)
  .compile();

serve({ run: async ({ input }) => (await graph.invoke(input)).report });

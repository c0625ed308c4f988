import { fetchDocument } from '../../src/fetch/document.ts';

const brokenBucket = { put: () => Promise.reject(new Error('too many writes')) };

export default {
  async fetch(request, env) {
    const { url, via = 'WEB', cannotSave, ...options } = await request.json();
    const bucket = cannotSave ? brokenBucket : env.BUCKET;
    const outcome = await fetchDocument(url, { fetcher: env[via], bucket, ...options }).catch(
      ({ name, code, message }) => ({ name, code, message }),
    );
    return Response.json(outcome);
  },
};

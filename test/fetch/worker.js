import { fetchDocument } from '../../src/fetch/document.ts';

const brokenBucket = { put: () => Promise.reject(new Error('too many writes')) };

/** A bucket whose objects were saved `days` earlier than they were. */
const aged = (bucket, days) => ({
  delete: (key) => bucket.delete(key),
  async get(key) {
    const object = await bucket.get(key);
    return (
      object && {
        body: object.body,
        json: () => object.json(),
        uploaded: new Date(object.uploaded - days * 86_400_000),
      }
    );
  },
});

export default {
  async fetch(request, env) {
    const { url, via = 'WEB', cannotSave, daysLater, ...options } = await request.json();
    const bucket = cannotSave ? brokenBucket : daysLater ? aged(env.BUCKET, daysLater) : env.BUCKET;
    const outcome = await fetchDocument(url, { fetcher: env[via], bucket, ...options }).catch(
      ({ name, code, message }) => ({ name, code, message }),
    );
    return Response.json(outcome);
  },
};

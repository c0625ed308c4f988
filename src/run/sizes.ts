// How much a request may hold. They are apart from its schemas so that the page can check them without loading those.
export const LARGEST_BODY_MB = 20;
export const LONGEST_PROMPT = 1_000_000;
export const LONGEST_ANSWER = 100_000;

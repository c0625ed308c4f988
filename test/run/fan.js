/** An agent that gives each of its items to a child, and lists their answers. */
export const fan = (child) => ({
  input: { items: { type: 'array' } },
  steps: [{ Agent: { subagent_type: child, each: 'input.items', prompt: '{{ item }}' } }],
  body: '{{ r1 | map: "answer" | join: " " }}',
});

/** An input of the items 1 to `count`. */
export const numbers = (count) => ({ items: Array.from({ length: count }, (_, at) => at + 1) });

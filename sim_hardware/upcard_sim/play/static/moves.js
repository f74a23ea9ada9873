import { post } from "/static/common/api.js";
import { button } from "/static/common/dom.js";

/** `chip` is the value in cents that a click puts down, or 0 to take chips away. */
export const player = { chip: 500, problem: null };

let queue = Promise.resolve();

/** Moves are made in the order of their clicks. */
export function move(asked) {
  queue = queue.then(async () => {
    const reply = await post("/api/felt/move", asked, 60_000);
    player.problem = reply.ok ? null : reply.message;
  });
}

export const mover = (label, asked, attributes) => button(label, () => move(asked), attributes);

// A sheet of buttons, which offers only what the table admits now.

import { closeSheet, openSheet } from "../common/dialog.js";
import { button, h } from "../common/dom.js";
import { live } from "./live.js";

/**
 * `build` gets `act`, which makes a button that sends an action at once. It is called again when
 * the phase changes, or anything that `look` returns, and an old refusal goes with the old buttons.
 */
export function openChoices(table, title, build, look = () => null) {
  function draw() {
    const problem = h("p.problem", { role: "alert" });
    async function send(action) {
      const sheet = problem.closest("dialog");
      const reply = await table.send(action);
      if (reply.ok && sheet.isConnected) closeSheet();
      else sheet.querySelector(".problem").textContent = reply.message;
    }
    const act = (label, action) =>
      button(label, () => send(action), { disabled: !table.allows(action.do) });
    return [build(act), problem];
  }
  openSheet(
    title,
    live(() => [table.state.phase, table.state.allowed, look()], draw),
  );
}

export function group(title, ...buttons) {
  const shown = buttons.flat().filter(Boolean);
  return shown.length > 0 && [title && h("h3", title), h(".choices", shown)];
}

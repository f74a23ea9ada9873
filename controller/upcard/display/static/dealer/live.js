// Sheets that follow the table, because a supervisor may leave one open for ten minutes.

import { closeSheet } from "../common/dialog.js";
import { h, paint } from "../common/dom.js";
import { Pager } from "./pager.js";

const followers = new Map();

/** Call `follow` at each new state, for as long as `element` is in the page. */
function following(element, follow) {
  followers.set(element, follow);
  return element;
}

/** A part of a sheet that is drawn again whenever what `look` returns has changed. */
export function live(look, draw) {
  const element = h(".live");
  const redraw = () => paint(element, look(), () => draw(look()));
  redraw();
  return following(element, redraw);
}

/** The same for a list, which may run to several pages. `subject` is as a pager takes it. */
export function liveList(look, draw, subject = () => null) {
  const pager = new Pager();
  const redraw = () => pager.show(subject(), [look(), () => draw(look())]);
  redraw();
  return following(pager.element, redraw);
}

/** Close the open sheet once what it is about has gone, so that its answer goes to nothing else. */
export function closeUnless(lasts) {
  following(document.querySelector("dialog[open]"), () => lasts() || closeSheet());
}

export function refreshSheets() {
  for (const [element, follow] of followers) {
    if (element.isConnected) follow();
    else followers.delete(element);
  }
}

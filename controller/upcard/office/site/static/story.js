// Draws the cards as the table's screens do. Without it they are still there, in letters.
// eslint-disable-next-line import-x/no-unresolved -- it is served beside the display's files
import { card } from "../common/cards.js";

for (const written of document.querySelectorAll('span[data-card]:not([data-card=""])')) {
  written.replaceWith(card(written.dataset.card, { small: true }));
}

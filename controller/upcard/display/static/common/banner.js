import { h, paint } from "./dom.js";

/** Cover the page's figures with a plain warning while `trouble` says why they may be wrong. */
export function showTrouble(trouble, heading = "Not live") {
  document.body.dataset.live = String(!trouble);
  paint("trouble", trouble, () => trouble && [h("strong", heading), h("span", `${trouble}.`)]);
}

export function modeTags(source) {
  return [
    source?.simulated && h("span.tag.simulated", "Simulation"),
    source?.observe_only && h("span.tag", "Observing only"),
  ];
}

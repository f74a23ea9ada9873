// The real pages, framed beside the felt.

import { post } from "/static/common/api.js";
import { button, h, replace } from "/static/common/dom.js";

const inNewTab = (address) =>
  h("a", { href: address.split("#")[0], target: "_blank" }, "Full size");

function pane(views) {
  const frame = h("iframe");
  const link = h("span");
  const tabs = views.map(([title], index) => button(title, () => show(index)));
  function show(chosen) {
    const [title, address] = views[chosen];
    tabs.forEach((tab, index) => tab.setAttribute("aria-pressed", index === chosen));
    Object.assign(frame, { title, src: address });
    replace(link, inNewTab(address));
  }
  show(0);
  return h(".pane", h("nav", tabs, link), frame);
}

export function pages({ table, pool }) {
  const panes = h(".panes");
  post("/api/felt/links").then(({ dealer, pit }) => {
    const others = [["Sign", `/sign/${table}`], pool && ["Meter", `/meter/${pool}`], ["Pit", pit]];
    replace(panes, pane([["Dealer terminal", dealer]]), pane(others.filter(Boolean)));
  });
  return panes;
}

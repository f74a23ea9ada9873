// Every element is built here, and strings only ever become text nodes.

const SVG = "http://www.w3.org/2000/svg";
const painted = new WeakMap();

const present = (child) => child instanceof Node || typeof child === "number" || Boolean(child);
const nodes = (children) => children.flat(Infinity).filter(present);

function fill(element, classes, rest) {
  const first = rest[0];
  const attributes = first?.constructor === Object ? rest.shift() : {};
  const names = nodes([classes, attributes.class]);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "class" || value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  if (names.length) element.setAttribute("class", names.join(" "));
  element.append(...nodes(rest));
  return element;
}

/** h("p.note", {title: "…"}, "text", child): attributes are optional, empty children are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag || "div"), classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS(SVG, tag), classes, rest);
}

export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

export function replace(element, ...children) {
  element.replaceChildren(...nodes(children));
}

/** Redraw only when `data` has changed, so that a heartbeat never swallows a touch. */
export function paint(target, data, draw) {
  const element = typeof target === "string" ? document.getElementById(target) : target;
  const key = JSON.stringify(data ?? null);
  if (painted.get(element) === key) return;
  painted.set(element, key);
  replace(element, draw());
}

/** The table or pool that the address names: "/sign/table-1" gives "table-1". */
export const subject = () => location.pathname.split("/")[2];

// Keys on the screen, for terminals that have no others. They type into the form's last used field.

import { button, h, replace } from "./dom.js";

const ERASE = "⌫";
const DIGITS = [[..."123"], [..."456"], [..."789"]];
const LAYOUTS = {
  numeric: [...DIGITS, ["abc", "0", ERASE]],
  decimal: [...DIGITS, [".", "0", ERASE]],
  text: [
    [..."1234567890"],
    [..."qwertyuiop"],
    [..."asdfghjkl-"],
    ["⇧", ..."zxcvbnm_", ERASE],
    [",", "Space", "."],
  ],
};

/** `keys` names the layout that the field calls up, if any. The system's own keyboard stays away. */
export function field(label, name, { keys = "text", ...attributes } = {}) {
  const input = h("input", {
    name,
    autocomplete: "off",
    inputmode: "none",
    "data-keys": keys,
    ...attributes,
  });
  return h("label.field", h("span", label), input);
}

export function keyboard(form) {
  const element = h(".keyboard", { onmousedown: (event) => event.preventDefault() });
  let input = null;
  let capitals = false;

  function draw(layout) {
    const cased = (key) => (capitals && key.length === 1 ? key.toUpperCase() : key);
    const row = (keys) =>
      h(
        ".keys",
        keys.map(cased).map((key) => button(key, () => press(key), { tabindex: -1 })),
      );
    element.dataset.layout = layout;
    replace(element, LAYOUTS[layout].map(row));
  }

  function press(key) {
    if (key === "⇧") capitals = !capitals;
    if (key === "⇧" || key === "abc") return draw("text");
    if (key === ERASE) input.value = input.value.slice(0, -1);
    else if (input.maxLength < 0 || input.value.length < input.maxLength)
      input.value += key === "Space" ? " " : key;
    input.focus();
  }

  function follow(target) {
    if (!target.dataset.keys || target === input) return;
    input = target;
    draw(input.dataset.keys);
  }

  form.addEventListener("focusin", (event) => follow(event.target));
  follow(form.querySelector("[data-keys]"));
  return element;
}

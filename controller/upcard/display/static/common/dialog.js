// One sheet at a time, over the page.

import { hearBadges } from "./badge.js";
import { button, h } from "./dom.js";
import { field, keyboard } from "./keyboard.js";

let current = null;

export function closeSheet() {
  current?.remove();
  current = null;
}

export function openSheet(title, body, { closable = true } = {}) {
  closeSheet();
  const heading = h("header", h("h2", title), closable && button("Close", closeSheet));
  const sheet = h("dialog.sheet", { "aria-label": title }, heading, body);
  // Escape must not leave a typed PIN in the page, nor dismiss the sign-in.
  sheet.addEventListener("close", () =>
    closable ? sheet.remove() : sheet.isConnected && sheet.showModal(),
  );
  document.body.append(sheet);
  sheet.showModal();
  sheet.querySelector("input")?.focus();
  current = sheet;
}

/** `submit(values)` resolves to a reply, or to nothing if it has moved on to another sheet. */
export function form({ fields, action, submit, extra }) {
  const problem = h("p.problem", { role: "alert" });
  const confirm = h("button.primary", action);
  const element = h("form.entry", h(".fields", fields, problem, h(".actions", extra, confirm)));
  if (element.querySelector("[data-keys]")) element.append(keyboard(element));
  // A refusal was of what had been typed, so it goes when that is changed.
  const retyped = () => (problem.textContent = "");
  element.addEventListener("input", retyped);
  element.querySelector(".keyboard")?.addEventListener("click", retyped);
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    problem.textContent = "";
    const reply = await submit(Object.fromEntries(new FormData(element)));
    confirm.disabled = false;
    for (const secret of element.querySelectorAll("[type=password]")) secret.value = "";
    if (reply?.ok && element.isConnected) closeSheet();
    else if (reply) problem.textContent = reply.message;
  });
  return element;
}

/** A badge reader that acts as a keyboard types into the first field, and ends with Enter. */
export function credentialForm({ note, action, submit, extra }) {
  const fields = [
    note && h(".note", note),
    field("Badge", "badge", {
      type: "password",
      maxlength: 128,
      keys: null,
      placeholder: "Only at this screen's reader",
    }),
    h(
      ".pair",
      field("Staff id", "staff", { maxlength: 64, keys: "numeric" }),
      field("PIN", "pin", { type: "password", maxlength: 64, keys: "numeric" }),
    ),
  ];
  function check({ badge, staff, pin }) {
    if (staff.trim() && pin) return submit({ staff: staff.trim(), pin });
    if (badge) return submit({ badge });
    if (staff.trim()) return element.elements.pin.focus();
    return { ok: false, message: "Scan a badge, or enter both a staff id and its PIN." };
  }
  const element = hearBadges(form({ fields, action, submit: check, extra }));
  return element;
}

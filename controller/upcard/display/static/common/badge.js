// A badge reader that acts as a keyboard types wherever the cursor is, and ends with Enter.

const SHORTEST_BADGE = 4;
const PAUSE_MS = 250; // Whatever was typed before a pause is no part of a scan.
const READER_MS = 50; // For each key. No finger keeps that pace up to the Enter.
const PIN = /^\d{4,12}$/;

/** Submit a credential form with this badge, and with nothing that was typed before it. */
export function present(form, badge) {
  form.reset();
  form.elements.badge.value = badge;
  form.elements.badge.focus();
  form.querySelector("button.primary").click(); // Unlike submitting, it waits for the last answer.
}

/** The badge that this Enter ends, if it ends one. */
function scanned(keys, enter) {
  const { name, value } = enter.target;
  if (name === "badge") return value;
  const text = keys.map(({ key }) => key).join("");
  // A password manager is as quick as a reader, but tabs from the id to the PIN.
  if (keys.length < SHORTEST_BADGE || keys.some(({ key }) => key === "Tab")) return "";
  const quick = enter.timeStamp - keys[0].timeStamp <= keys.length * READER_MS;
  return quick || (name === "pin" && !PIN.test(text)) ? text : "";
}

/** Nobody can tell a badge from its first keys, so all that a keyboard types is masked. */
export function hearBadges(form, onBadge = (badge) => present(form, badge)) {
  let keys = [];

  function hear(event) {
    if (!form.isConnected) return removeEventListener("keydown", hear, true);
    if (event.timeStamp - keys.at(-1)?.timeStamp > PAUSE_MS) keys = [];
    if (event.key === "Enter") {
      const badge = scanned(keys, event);
      keys = [];
      if (!badge) return;
      event.preventDefault();
      onBadge(badge);
    } else if (event.key === "Tab") {
      keys.push(event);
    } else if (event.key.length === 1 && !event.ctrlKey && !event.metaKey) {
      keys.push(event);
      if (!event.target.matches("input") && event.key !== " ") form.querySelector("input").focus();
      if (document.activeElement.matches("input")) document.activeElement.classList.add("masked");
    }
  }

  addEventListener("keydown", hear, true);
  form.addEventListener("pointerdown", () => {
    for (const input of form.querySelectorAll(".masked"))
      input.classList.toggle("masked", Boolean(input.value));
  });
  return form;
}

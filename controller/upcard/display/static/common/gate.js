// Gets a staff page admitted: by a pairing link, a pairing code, or a sign-in.

import { post } from "./api.js";
import { hearBadges, present } from "./badge.js";
import { closeSheet, credentialForm, form, openSheet } from "./dialog.js";
import { button, h, replace } from "./dom.js";
import { field } from "./keyboard.js";

const here = location.pathname.slice(1);
// The code travels in the fragment, which link previews and server logs never see.
const linkedCode = new URLSearchParams(location.hash.slice(1)).get("pair");
history.replaceState(null, "", location.pathname);
addEventListener("hashchange", () => location.reload());

const otherTabs = new BroadcastChannel(`paired:${here}`);

// Before the page opens its feed, which a sign-in would admit with the code unspent.
let linkRefusal = linkedCode && (await followLink(linkedCode));

/** Resolves to why the link was refused, if the sign-in has still to say so. */
async function followLink(code) {
  const { ok, message } = await post(`/api/${here}/enter`, { code });
  if (ok) {
    otherTabs.postMessage("paired");
    return null;
  }
  const { kind } = await standing(here);
  if (kind === "signed-in")
    openSheet("This screen is not paired", h("p.note", `${message} It is only signed in.`));
  // A kiosk may be started on its spent link every day.
  return kind ? null : message;
}

/** Resolves to {kind, screen, name}, where `kind` is "paired" or "signed-in"; or to a refusal. */
export function standing(page) {
  return post(`/api/${page}/standing`);
}

const calledBy = ({ screen, name }) => [name && `${name} · `, `Screen ${screen}`];

/** What `upcard display --screens` calls this screen. It fills itself in. */
export function screenLabel(page) {
  const label = h("span.quiet");
  standing(page).then((found) => found.ok && replace(label, calledBy(found)));
  return label;
}

export async function admit(page, title) {
  const note = linkRefusal;
  linkRefusal = null;
  // Another tab may be trading this browser's sign-in for a pairing, whose cookie is on its way.
  const paired = new Promise((resolve) => (otherTabs.onmessage = resolve));
  if ((await standing(page)).ok) return;
  const signedIn = new Promise((admitted) => ask(page, title, note, admitted));
  if (await Promise.race([paired, signedIn])) closeSheet();
}

export async function leave(page) {
  await post(`/api/${page}/leave`);
  location.reload();
}

function ask(page, title, note, admitted) {
  async function enter(body) {
    const reply = await post(`/api/${page}/enter`, body);
    if (reply.ok) admitted();
    return reply;
  }
  function signIn() {
    const extra = button("Use a pairing code", pair);
    const submit = (credential) => enter({ credential });
    const entry = credentialForm({ note, action: "Sign in", submit, extra });
    openSheet(title, entry, { closable: false });
    return entry;
  }
  function pair() {
    const fields = [
      h("p.note", "A technician makes the code with “upcard display SETTINGS --pair”."),
      field("Pairing code", "code", { maxlength: 32, required: true }),
    ];
    const entry = form({ fields, action: "Pair", submit: enter, extra: button("Back", signIn) });
    hearBadges(entry, (badge) => present(signIn(), badge));
    openSheet(title, entry, { closable: false });
  }
  signIn();
}

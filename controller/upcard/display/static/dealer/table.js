// The table as this terminal knows it, and the way to command it.

import { post } from "../common/api.js";
import { credentialForm, openSheet } from "../common/dialog.js";

const REFUSAL_MS = 8000;
const OF_ANY_ROUND = [
  "sign_in",
  "sign_out",
  "open_table",
  "close_table",
  "change_decks",
  "set_spot",
  "deal_by_hand",
];

// crypto.randomUUID exists only on HTTPS and loopback.
const newId = () =>
  [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("-");

export class Table {
  #feed = null;
  #lookingAt = null;
  #pressing = false;
  #refusal = null;

  constructor(id) {
    this.id = id;
  }

  follow(feed) {
    this.#feed = feed;
    this.info = feed.get("info", this.id);
    this.state = feed.get("dealer", this.id);
    this.recall = feed.get("recall", this.id)?.rounds ?? [];
    this.trouble = feed.trouble("table", this.id, this.info && this.state);
    // An entry begun in one round must not land in the next.
    if (!document.querySelector("dialog[open]")) this.#lookingAt = this.state;
  }

  /** Why the last key press was refused, while that is still news. */
  get refusal() {
    const { message, until, step } = this.#refusal ?? {};
    return performance.now() < until && step === this.state.step.text ? message : null;
  }

  async send(action, credential) {
    if (this.trouble) return { ok: false, message: `${this.trouble}. Nothing was sent.` };
    const { boot, round } = OF_ANY_ROUND.includes(action.do) ? this.state : this.#lookingAt;
    const command = {
      id: newId(),
      boot,
      round: round.number,
      sent_ms: this.#feed.clock("table", this.id),
      action,
      credential,
    };
    return post(`/api/dealer/${this.id}/command`, command);
  }

  /** Send from the main screen, where a bouncing finger must count once. */
  async press(action) {
    if (this.#pressing) return;
    this.#pressing = true;
    this.#refusal = null;
    const { ok, message } = await this.send(action);
    if (!ok)
      this.#refusal = {
        message,
        until: performance.now() + REFUSAL_MS,
        step: this.state?.step.text,
      };
    this.#pressing = false;
  }

  /** Ask for a badge or PIN, and send it with the action. The table decides whether it will do. */
  authorise(title, action, note = "A supervisor must authorise this.", label = "Authorise") {
    openSheet(
      title,
      credentialForm({
        note,
        action: label,
        submit: (credential) => this.send(action, credential),
      }),
    );
  }
}

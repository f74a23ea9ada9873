// The table from the dealer's side: seat 1 is on the left.

import { card, cardBack } from "/static/common/cards.js";
import { button, h, paint } from "/static/common/dom.js";
import { money } from "/static/common/format.js";
import { move, mover, player } from "./moves.js";

const HAND = 5;
export const CHIPS = [100, 500, 2500, 10000];

export function chip(table, cents) {
  return h(
    "span.chip",
    { "data-value": CHIPS.findLast((value) => value <= cents) ?? 100 },
    money(table, cents),
  );
}

function betSpot(table, name, title, cents, lit) {
  const take = () => move({ do: "take_chips", spot: name });
  function click() {
    const fixed = name.endsWith(".progressive");
    if (!player.chip || (fixed && cents)) return take();
    move({ do: "put_chips", spot: name, cents: fixed ? table.progressive_stake : player.chip });
  }
  function rightClick(event) {
    event.preventDefault();
    take();
  }
  const face = [h("span.ring", cents && chip(table, cents)), h("small", title)];
  return button(face, click, {
    class: ["spot", lit && "lit"],
    "data-spot": name,
    oncontextmenu: rightClick,
  });
}

function cardSpot(place, label, cards, lit) {
  const attributes = {
    class: ["pile", lit && "lit"],
    "data-spot": `${place}.cards`,
    "aria-label": `${label} cards`,
  };
  return mover(cards.length ? h(".hand", cards) : label, { do: "touch", place }, attributes);
}

function choices(table, number, phase, hasAnte, hasCards) {
  const decide = (label, times) => mover(label, { do: "decide", seat: number, times });
  if (phase === "deciding" && hasAnte)
    return [decide("Fold", 0), table.plays.map((times) => decide(`${times}×`, times))];
  return phase === "settling" && hasCards && mover("Scan", { do: "scan", what: `seat${number}` });
}

function showSeat(element, table, felt, number) {
  const place = `seat${number}`;
  const cards = felt.cards[`${place}.cards`] ?? [];
  const spots = table.bets.map(([bet, title]) => {
    const name = `${place}.${bet}`;
    return [name, title, felt.chips[name] ?? null, felt.lit.includes(name)];
  });
  const isNext = felt.lit.includes(`${place}.cards`);
  paint(element, [spots, cards, isNext, felt.phase], () => [
    h(
      ".choices",
      choices(table, number, felt.phase, felt.chips[`${place}.ante`], cards.length > 0) ||
        h("b", number),
    ),
    cardSpot(
      place,
      `Seat ${number}`,
      cards.map((code) => card(code, { small: true })),
      isNext,
    ),
    h(
      ".spots",
      spots.map((spot) => betSpot(table, ...spot)),
    ),
  ]);
}

function dealer(table, felt, xRay) {
  const pile = felt.cards["dealer.cards"] ?? [];
  const faceUp = (index) => xRay || felt.phase === "settling" || (table.up_card && index === HAND);
  const cards = pile.map((code, index) => (faceUp(index) ? card(code) : cardBack()));
  return [
    cardSpot("dealer", "Dealer", cards, felt.lit.includes("dealer.cards")),
    h(
      ".row",
      table.has_sixth &&
        mover(
          "Scan the sixth card",
          { do: "scan", what: "sixth" },
          { disabled: pile.length <= HAND },
        ),
      mover("Scan the hand", { do: "scan", what: "dealer" }, { disabled: pile.length < HAND }),
    ),
  ];
}

function held(table, cards, xRay) {
  if (cards.length === 0) return h("p.empty", "Your hand is empty");
  const position = (index) =>
    index === 0 ? "Bottom" : index === cards.length - 1 ? "Top" : `Card ${index + 1}`;
  const choice = (code, index) =>
    mover(
      [xRay ? card(code) : cardBack(), h("small", position(index))],
      { do: "keep_sixth", index },
      { disabled: !table.has_sixth },
    );
  return [h(".hand", cards.map(choice)), mover("Discard", { do: "discard" })];
}

function machine(table, offering, isHeld) {
  const look = (offer) => ({ class: offering === offer && "primary" });
  return [
    h("h2", table.machine, isHeld && h("span.tag.warn", "Hold lamp")),
    mover("Pull a packet", { do: "pull" }, look("packet")),
    table.machine === "Shuffler" && mover("Unload the stub", { do: "unload" }, look("stub")),
  ];
}

export function showFelt(table, felt, xRay) {
  const isHeld = felt.lit.includes("hold");
  paint("seats", table.seats, () =>
    Array.from({ length: table.seats }, (_, index) => h(".seat", { "data-seat": index + 1 })),
  );
  document
    .querySelectorAll(".seat")
    .forEach((element, index) => showSeat(element, table, felt, index + 1));
  paint("machine", [felt.offering, isHeld], () => machine(table, felt.offering, isHeld));
  paint(
    "dealer",
    [felt.cards["dealer.cards"], felt.lit.includes("dealer.cards"), felt.phase, xRay],
    () => dealer(table, felt, xRay),
  );
  paint("held", [felt.held, xRay], () => held(table, felt.held, xRay));
}

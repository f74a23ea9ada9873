import { svg } from "./dom.js";

export const RANKS = [..."23456789TJQKA"];

// Each outline is about 100 units tall, centred on the origin. The club's lobes stand well
// apart, so that it cannot be taken for a spade from across a table.
export const SUITS = {
  s: {
    name: "spades",
    path: "M0-52C14-28 45-14 45 10C45 32 18 38 5 21C6 35 10 44 19 50H-19C-10 44-6 35-5 21C-18 38-45 32-45 10C-45-14-14-28 0-52Z",
  },
  h: {
    name: "hearts",
    path: "M0 50C-12 26-47 6-47-22C-47-52-8-56 0-26C8-56 47-52 47-22C47 6 12 26 0 50Z",
  },
  c: {
    name: "clubs",
    path: "M-6-8A22 22 0 1 1 6-8L8 0A22 22 0 1 1 5 16C6 34 10 44 19 50H-19C-10 44-6 34-5 16A22 22 0 1 1-8 0Z",
  },
  d: { name: "diamonds", path: "M0-53Q18-24 40 0Q18 24 0 53Q-18 24-40 0Q-18-24 0-53Z" },
};

export const rankLabel = (rank) => (rank === "T" ? "10" : rank);

export function pip(suit, x, y, size, upsideDown = false) {
  const transform = `translate(${x} ${y}) scale(${size / 100}) rotate(${upsideDown ? 180 : 0})`;
  return svg("path.pip", { d: SUITS[suit].path, transform });
}

export const suitIcon = (suit) =>
  svg("svg.suit", { viewBox: "-55 -55 110 110", class: suit }, pip(suit, 0, 0, 100));

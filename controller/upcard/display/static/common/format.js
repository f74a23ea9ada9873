// Amounts, times and the contract's codes, as people read them.

const OUTCOMES = {
  win: ["▲", "Wins"],
  lose: ["▼", "Loses"],
  push: ["=", "Push"],
  fold: ["✕", "Folded"],
  dealer_unqualified: ["▲", "Play wins"],
  side_bet_only: ["•", "Side bet"],
  dead: ["✕", "Dead hand"],
};

export const PHASES = {
  closed: "Closed",
  betting: "Betting",
  dealing: "Dealing",
  deciding: "Deciding",
  settling: "Paying",
};

export const DECISIONS = { undecided: "Deciding", play: "Plays", fold: "Folded", none: "" };

/** "royal_flush" and "wrong-sixth-card" become "Royal flush" and "Wrong sixth card". */
export function words(code) {
  const text = code.replace(/[-_.]/g, " ").replace(/^seat(\d)/, "seat $1");
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export const outcome = (code) => OUTCOMES[code] ?? ["•", words(code)];

export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const betTitle = (info, name) =>
  info.bets.find((bet) => bet.name === name)?.title ?? words(name);

export const deviceTitle = ({ name, title }) => title || `The device "${name}"`;

function localeOf({ locale }) {
  try {
    return Intl.getCanonicalLocales(locale.replaceAll("_", "-"));
  } catch {
    return "en";
  }
}

const isCode = (currency) => /^[A-Za-z]{3}$/.test(currency);

/** How many the currency is written with: none for yen. */
export function decimals({ currency }) {
  if (!isCode(currency)) return 2;
  const format = new Intl.NumberFormat("en", { style: "currency", currency });
  return format.resolvedOptions().maximumFractionDigits;
}

/** `source` has the currency and locale. Cents are never rounded away, even in yen. */
export function moneyParts(source, cents, { exact = false } = {}) {
  const digits = cents % 100 ? Math.max(2, decimals(source)) : exact ? decimals(source) : 0;
  const options = {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    numberingSystem: "latn",
  };
  const amount = `${cents}e-2`; // Intl reads a string as an exact decimal.
  if (isCode(source.currency)) {
    const style = { style: "currency", currency: source.currency };
    const format = new Intl.NumberFormat(localeOf(source), { ...options, ...style });
    // Japanese has a full-width yen sign, which only a Japanese font draws.
    return format
      .formatToParts(amount)
      .map(({ type, value }) => ({ type, value: value.replace("\uffe5", "¥") }));
  }
  const parts = new Intl.NumberFormat(localeOf(source), options).formatToParts(amount);
  return [{ type: "currency", value: source.currency }, ...parts];
}

export function money(source, cents, options) {
  return moneyParts(source, cents, options)
    .map((part) => part.value)
    .join("");
}

export function limits(info, { minimum, maximum }) {
  if (minimum == null || maximum == null) return "";
  return minimum === maximum
    ? money(info, minimum)
    : `${money(info, minimum)} – ${money(info, maximum)}`;
}

export const timeOfDay = (source, ms) =>
  new Date(ms).toLocaleTimeString(localeOf(source), { timeStyle: "short" });

export const day = (source, ms) =>
  new Date(ms).toLocaleDateString(localeOf(source), { dateStyle: "medium" });

/** The caps that reduced a win in this round; null if none did. */
export function payoutLimits(info, { payout_cap: table, player_payout_cap: player }) {
  if (player == null) return table == null ? null : money(info, table);
  const each = `${money(info, player)} a player`;
  return table == null ? each : `${each} and ${money(info, table)} in all`;
}

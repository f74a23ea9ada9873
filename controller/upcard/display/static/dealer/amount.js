/** Cents for "25", "12.50" or "12,5". "1,000" could mean two things, so it gives null. */
export function parseAmount(text) {
  const match = /^(\d{1,7})(?:[.,](\d{1,2}))?$/.exec(text.trim());
  return (match && Number(match[1]) * 100 + Number((match[2] ?? "").padEnd(2, "0"))) || null;
}

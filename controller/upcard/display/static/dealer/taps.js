const sheetOf = (element) => element.closest("dialog");

/** The second half of a double tap must not press whatever the first half put under the finger. */
export function guardDoubleTaps() {
  let first = null;
  function guard(event) {
    const moved = first && (!first.isConnected || sheetOf(first) !== sheetOf(event.target));
    if (event.detail > 1 && moved) {
      event.preventDefault();
      event.stopPropagation();
    } else if (event.detail > 0) {
      first = event.target;
    }
  }
  addEventListener("click", guard, { capture: true });
}

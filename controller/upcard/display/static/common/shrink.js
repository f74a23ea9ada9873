// Nobody can scroll a sign, so the text in a ".shrink" box is made smaller until all of it fits.
// The box needs a height that its text cannot stretch, and sizes inside it go in em.

const STEP = 0.94;
const WHOLE_WORDS = 0.5; // Down to this scale, before any word is broken.
const SMALLEST = 0.2;

const overflows = (box) => box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight;

function shrink(box) {
  const fullPx = parseFloat(getComputedStyle(box).fontSize);
  for (const [wrap, smallest] of [
    ["normal", WHOLE_WORDS],
    ["anywhere", SMALLEST],
  ]) {
    box.style.overflowWrap = wrap;
    for (let scale = 1; scale >= smallest; scale *= STEP) {
      box.style.fontSize = `${fullPx * scale}px`;
      if (!overflows(box)) return;
    }
  }
}

function shrinkAll() {
  const boxes = [...document.querySelectorAll(".shrink")];
  for (const box of boxes) box.style.fontSize = box.style.overflowWrap = "";
  boxes.filter(overflows).forEach(shrink);
}

export function keepTextInBoxes() {
  // A rolling amount changes with every frame, and sizes itself.
  const matters = ({ target }) => !target.closest(".odometer");
  new MutationObserver((changes) => changes.some(matters) && shrinkAll()).observe(document.body, {
    childList: true,
    subtree: true,
  });
  addEventListener("resize", shrinkAll);
  document.fonts.addEventListener("loadingdone", shrinkAll);
}

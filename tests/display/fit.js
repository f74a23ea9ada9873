// The part of fit.py that runs in the page.
async ({ within, scrolls, ignore }) => {
  const SLACK_PX = 1.5;
  const LONGEST_WORD = 24; // Anything longer may have to be broken.
  const SOLID = "svg, img, input, select, textarea";

  // A page may lay itself out again when its fonts arrive or its size changes.
  await document.fonts.ready;
  // An observer is first called in a real frame, even where a test has replaced the page's timers.
  const frame = (drawn) =>
    new ResizeObserver((_, observer) => drawn(observer.disconnect())).observe(document.documentElement);
  await new Promise(frame);
  await new Promise(frame);

  const root = document.querySelector(within ?? "dialog[open]") ?? (!within && document.body);
  if (!root) throw new Error(`Nothing matches ${within}`);
  const ruler = document.createElement("canvas").getContext("2d");
  const faults = new Set();
  const pieces = [];

  const style = (element) => getComputedStyle(element);
  const matches = (element, selector) => Boolean(selector) && element.matches(selector);
  const quoted = (text) => JSON.stringify(text.trim().slice(0, 40));

  function name(element) {
    const own = element.localName + [...element.classList].map((each) => `.${each}`).join("");
    const home = element.closest("[id]");
    return home === element ? `#${home.id}` : home ? `#${home.id} ${own}` : own;
  }

  function isDrawn(element) {
    const css = style(element);
    if (element === document.body || css.backgroundClip === "text") return false;
    const bordered = ["Top", "Right", "Bottom", "Left"].some((side) =>
      parseFloat(css[`border${side}Width`]),
    );
    return bordered || css.backgroundImage !== "none" || css.backgroundColor !== "rgba(0, 0, 0, 0)";
  }

  function measure(element, text) {
    const css = style(element);
    ruler.font = `${css.fontStyle} ${css.fontWeight} ${css.fontSize} ${css.fontFamily}`;
    return ruler.measureText(css.textTransform === "uppercase" ? text.toUpperCase() : text);
  }

  function lines(node, start = 0, end = node.length) {
    const range = new Range();
    range.setStart(node, start);
    range.setEnd(node, end);
    return [...range.getClientRects()].filter((line) => line.width > 0);
  }

  /** A line's box is taller than its letters, and may fairly reach into the next line. */
  function addText(node, element) {
    const font = measure(element, node.data);
    const label = `${quoted(node.data)} in ${name(element)}`;
    for (const { left, right, top, height } of lines(node)) {
      const scale = height / (font.fontBoundingBoxAscent + font.fontBoundingBoxDescent);
      const baseline = top + font.fontBoundingBoxAscent * scale;
      const ink = {
        top: baseline - font.actualBoundingBoxAscent * scale,
        bottom: baseline + font.actualBoundingBoxDescent * scale,
      };
      pieces.push({ node, label, box: { left, right, ...ink } });
    }
    for (const { 0: word, index } of node.data.matchAll(/[^ \t\n\-–—/]+/g)) {
      const parts = word.length > LONGEST_WORD ? [] : lines(node, index, index + word.length);
      if (parts.some((part) => part.top > parts[0].top + parts[0].height / 2))
        faults.add(`broken: ${quoted(word)} in ${name(element)}`);
    }
  }

  function checkField(input) {
    const shown = input.value ? input.type !== "password" && input.value : input.placeholder;
    const css = style(input);
    const room = input.clientWidth - parseFloat(css.paddingLeft) - parseFloat(css.paddingRight);
    if (shown && measure(input, shown).width > room + SLACK_PX)
      faults.add(`cut: ${quoted(shown)} by ${name(input)}`);
  }

  function collect(element) {
    const css = style(element);
    if (matches(element, ignore) || css.display === "none" || css.opacity === "0") return;
    const visible = css.visibility === "visible";
    const solid = element.matches(SOLID);
    if (visible && (solid || isDrawn(element)))
      pieces.push({ node: element, label: name(element), box: element.getBoundingClientRect() });
    if (visible && element.matches("input")) checkField(element);
    if (solid) return;
    for (const child of element.childNodes) {
      if (child instanceof Element) collect(child);
      else if (visible && child instanceof Text && child.data.trim()) addText(child, element);
    }
  }

  const pastSides = (box, edge) =>
    box.left < edge.left - SLACK_PX || box.right > edge.right + SLACK_PX;
  const pastEnds = (box, edge) =>
    box.top < edge.top - SLACK_PX || box.bottom > edge.bottom + SLACK_PX;

  /** Returns the part of the piece that can be seen without scrolling. */
  function checkBounds({ node, label, box }) {
    const seen = { left: box.left, right: box.right, top: box.top, bottom: box.bottom };
    let scrolled = false;
    const leaves = (edge) => pastSides(box, edge) || (!scrolled && pastEnds(box, edge));
    for (let outer = node.parentElement; outer !== document.body; outer = outer.parentElement) {
      const edge = outer.getBoundingClientRect();
      const css = style(outer);
      const clips = css.overflowX !== "visible" || css.overflowY !== "visible";
      scrolled ||= matches(outer, scrolls) && /auto|scroll/.test(css.overflowY);
      if (clips && leaves(edge)) faults.add(`cut: ${label} by ${name(outer)}`);
      else if (isDrawn(outer) && leaves(edge)) faults.add(`spills: ${label} from ${name(outer)}`);
      if (clips) {
        seen.top = Math.max(seen.top, edge.top);
        seen.bottom = Math.min(seen.bottom, edge.bottom);
      }
      if (css.position === "fixed") break;
    }
    scrolled ||= matches(document.documentElement, scrolls);
    if (leaves({ left: 0, top: 0, right: innerWidth, bottom: innerHeight }))
      faults.add(`off screen: ${label}`);
    return seen;
  }

  const meet = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > SLACK_PX &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > SLACK_PX;

  collect(root);
  if (!pieces.length) throw new Error(`${name(root)} shows nothing`);
  for (const piece of pieces) piece.seen = checkBounds(piece);
  pieces.forEach((a, index) => {
    // In the document's order, so that only `a` can hold `b`.
    for (const b of pieces.slice(index + 1))
      if (meet(a.seen, b.seen) && !a.node.contains(b.node))
        faults.add(`overlaps: ${a.label} and ${b.label}`);
  });
  return [...faults];
}

// Comforts for the floor's pages. Every form works without them.

const REFRESH_MS = 2000;
const PATIENCE_MS = 10_000;

// A narrow screen may have been scrolled sideways.
function renew(fresh) {
  const stale = document.getElementById("live");
  const left = stale.querySelector(".scroll")?.scrollLeft;
  stale.replaceWith(fresh);
  fresh.querySelector(".scroll")?.scrollTo({ left });
}

// An XMLHttpRequest parses the page itself. The security policy lets no script do that.
function refresh() {
  const request = new XMLHttpRequest();
  request.open("GET", location.pathname);
  request.responseType = "document";
  request.timeout = PATIENCE_MS;
  request.onloadend = () => {
    if (request.status === 401) {
      location.reload();
      return;
    }
    const fresh = request.response?.getElementById("live");
    document.getElementById("silent").hidden = Boolean(fresh);
    // Not while somebody is copying from it.
    if (fresh && getSelection().isCollapsed) renew(fresh);
    setTimeout(refresh, REFRESH_MS);
  };
  request.send();
}

if (document.getElementById("live")) setTimeout(refresh, REFRESH_MS);

document.getElementById("tick-all")?.addEventListener("change", ({ target }) => {
  for (const box of target.form.querySelectorAll("[name=id]")) box.checked = target.checked;
});

// The answer to a second click would hide the first's, and say that nothing was saved.
let sentAt = -Infinity;
document.addEventListener("submit", (event) => {
  const { target, submitter, timeStamp } = event;
  if (target.method !== "post" || !target.closest("main")) return;
  if (timeStamp - sentAt < PATIENCE_MS) {
    event.preventDefault();
    return;
  }
  sentAt = timeStamp;
  if (submitter?.hasAttribute("data-slow")) submitter.textContent = "Working out the edges…";
});

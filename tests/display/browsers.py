"""Debian's Chromium, and screens that remember all that they were sent."""

import contextlib
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

# Only a failing test ever waits this long.
PATIENCE_MS = 60_000
TERMINAL = (1024, 600)
LANDSCAPE = (1920, 1080)

# What Chromium does beside the page: its address bar, its services, and renderers kept in reserve.
# This list takes the place of Playwright's, so all but its first row is from there.
_UNUSED = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,"
    "AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,"
    "AvoidUnnecessaryBeforeUnloadCheckSync,HttpsUpgrades,PaintHolding"
)
_OPTIONS = [
    f"--disable-features={_UNUSED}",
    "--disable-gpu",  # An emulated one is much slower than none.
    "--in-process-gpu",
    # Starting a process for each page would cost as much as most tests do.
    "--renderer-process-limit=1",
    "--disable-site-isolation-trials",
    "--force-prefers-reduced-motion",  # For the window around the page too.
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextlib.contextmanager
def chromium():
    if not (program := shutil.which("chromium-headless-shell")):
        pytest.skip("Chromium is not installed: apt install chromium-headless-shell")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_OPTIONS)
        yield browser
        browser.close()


class Screens:
    """One browser profile. `faults` has its script errors and breaches of the security policy."""

    def __init__(self, browser):
        self.context = browser.new_context(reduced_motion="reduce", timezone_id="UTC")
        self.context.set_default_timeout(PATIENCE_MS)
        self.context.new_page()
        self.faults = []
        self.received = []
        self.sockets = {}

    def open(self, url, size=TERMINAL):
        page = self.context.new_page()
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", self._on_console)
        page.on("websocket", lambda socket: self._on_socket(page, socket))
        page.on("response", self._on_response)
        page.goto(url)
        return page

    def clear(self):
        """All but a blank tab, which keeps the window: a new one is slow to open."""
        for page in self.context.pages[1:]:
            page.close()
        self.context.clear_cookies()
        self.received.clear()
        faults, self.faults = self.faults, []
        assert faults == []

    def live(self, url, size=TERMINAL):
        page = self.open(url, size)
        expect_live(page)
        return page

    def _on_console(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)

    def _on_socket(self, page, socket):
        if not socket.url.endswith("/feed/felt"):  # The simulator's own truth is no page's.
            self.sockets[page] = socket
            socket.on("framereceived", lambda frame: self.received.append(frame))

    def _on_response(self, response):
        if response.url.endswith("/command"):
            with contextlib.suppress(Exception):  # The page may have closed meanwhile.
                self.received.append(response.text())


def expect_live(page, live=True):
    expect(page.locator("body")).to_have_attribute("data-live", str(live).lower())


def tap(page, *labels):
    """Press buttons by their words, in the open sheet if there is one."""
    page.bring_to_front()  # Behind another tab it draws once a second, and a click waits for that.
    for label in labels:
        sheet = page.locator("dialog[open]")
        within = sheet if sheet.count() else page
        within.get_by_role("button", name=label).first.click()


def enter_pin(page, member, action="Authorise"):
    page.get_by_label("Staff id").fill(member.person.id)
    page.get_by_label("PIN", exact=True).fill(member.pin)
    tap(page, action)


def scan_badge(page, member):
    """As a reader that acts as a keyboard: into whatever has the focus."""
    expect(page.get_by_label("Badge")).to_be_focused()
    page.keyboard.type(member.badge + "\n")


def pick_cards(page, cards):
    page.bring_to_front()
    for card in cards:
        page.locator(f".deck button[value='{card}']").click()
    tap(page, "Confirm")

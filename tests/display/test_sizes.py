"""Nothing is clipped or hidden at any documented size, with the most that a page can be given."""

import pytest
from playwright.sync_api import expect

from tests.display import scenes
from tests.display.browsers import tap
from tests.display.fit import SIZES, misfits_at
from tests.support.project import DOCS
from upcard.contract import topics, views

# As long as settings allow.
NAME = "Salon des Grands Joueurs de la Promenade Nord, table no. 128"
TITLE = "Championship Four Card Poker with Aces Up, Bad Beat and the Lakeside Progressive"
UNBROKEN = "W" * 60
CENTS = 123_456_829
CANADIAN = {"locale": "fr-CA", "currency": "USD", "simulated": True}
AMOUNT = "1 234 568,29 $ US"


def crowded_info(game="four-card-poker", **changes):
    def widened(bet):
        envy = [line.model_copy(update={"pays": "1,234,568.29"}) for line in bet.lines]
        lines = tuple(envy) if bet.name == "envy" else bet.lines
        return bet.model_copy(update={"minimum": 100_050, "maximum": CENTS, "lines": lines})

    info = scenes.info(game, name=NAME, title=TITLE, observe_only=True, **CANADIAN)
    return info.model_copy(update={"bets": tuple(map(widened, info.bets))} | changes)


def hits(count, at_ms=scenes.TABLE_EPOCH_MS):
    names = [NAME, UNBROKEN, *(f"{NAME[:-3]}{number}" for number in range(count))]
    return [scenes.hit(f"{at_ms}.{n}", at_ms, names[n], CENTS) for n in range(count)]


def crowded_levels(count, **changes):
    """Titles at their longest, and a ceiling on every other level, from the last."""
    names = ["mega", "major", "minor", *(f"level-{number}" for number in range(5))][:count]
    return [
        scenes.level(
            name,
            CENTS,
            title=UNBROKEN if rank == 1 else NAME,
            must_hit_by=CENTS + 1 if (count - rank) % 2 else None,
            **changes,
        )
        for rank, name in enumerate(names)
    ]


def test_the_manual_gives_the_sizes_that_are_tested():
    manual = (DOCS / "supervising.md").read_text()

    for page in ("sign", "meter", "pit"):
        (row,) = (line for line in manual.splitlines() if f"| `/{page}" in line)
        assert ", ".join(f"{width}×{height}" for width, height in SIZES[page]) in row


def test_the_sign_at_a_showdown_with_seven_seats_and_every_bet(stage, screens):
    round = scenes.jackpot_round("paid", CENTS)
    dealer = round.dealer.model_copy(update={"qualifies": False})
    round = round.model_copy(
        update={"dealer": dealer, "payout_cap": CENTS, "player_payout_cap": CENTS}
    )
    scenes_and_words = [
        (scenes.public(previous=round), f"Jackpot {AMOUNT}"),
        (scenes.public("settling", scenes.jackpot_round("waiting")), "One moment"),
        (scenes.public("settling", scenes.jackpot_round("rejected")), "Showdown"),
        (scenes.public(previous=scenes.open_round(void=True)), "Round void"),
        (scenes.public("deciding", scenes.open_round(up_card="2s")), "Play or fold"),
    ]
    stage.show(crowded_info(), scenes.meter(CENTS, name=NAME, pending=hits(1), **CANADIAN))
    sign = screens.open(f"{stage.url}/sign/table-1")

    for state, words in scenes_and_words:
        stage.show(state)
        expect(sign.locator("#call")).to_contain_text(words)
        assert misfits_at(sign, SIZES["sign"], within="main") == [], words


@pytest.mark.parametrize(
    ("game", "changes"),
    [
        ("four-card-poker", {"name": UNBROKEN}),
        ("crazy-4-poker", {}),
        ("crazy-4-poker-push", {"pool": None}),
    ],
)
def test_the_sign_with_the_rules_before_the_first_round(stage, screens, game, changes):
    info = crowded_info(game, **changes)
    stage.show(info, scenes.meter(99_999_999_999, name=UNBROKEN), scenes.public())

    sign = screens.live(f"{stage.url}/sign/table-1")

    expect(sign.locator("#seats li")).to_have_text(list(info.notes))
    assert misfits_at(sign, SIZES["sign"], within="main", ignore=".fan") == []


def test_the_meter_its_celebration_and_its_banner(stage, clocked):
    meter = scenes.meter(CENTS, name=NAME, hits=hits(10), pending=hits(2), **CANADIAN)
    stage.show(meter)
    page = clocked.live(f"{stage.url}/meter/main")
    expect(page.locator("#amount")).to_have_text(AMOUNT)
    assert misfits_at(page, SIZES["meter"], within="main") == []

    stage.show(meter.model_copy(update={"hits": tuple(hits(1, stage.clock_ms() + 3_600_000))}))
    expect(page.locator("#celebration")).to_contain_text(AMOUNT)
    assert misfits_at(page, SIZES["meter"], within="#celebration", ignore=".rays") == []

    stage.last_will(topics.pool_status("main"))
    expect(page.get_by_role("alert")).to_contain_text("offline")
    assert misfits_at(page, SIZES["meter"], within="#trouble") == []


@pytest.mark.parametrize("name", ["sign", "meter"])
def test_one_to_eight_levels(stage, screens, name):
    round = scenes.jackpot_round("paid", CENTS)
    stage.show(crowded_info("four-card-poker-levels"), scenes.public(previous=round))
    page = screens.open(f"{stage.url}/{name}/{'table-1' if name == 'sign' else 'main'}")

    for count in (1, 2, 5, 8):  # Five and eight fill each layout.
        levels = crowded_levels(count, hits=hits(4), pending=hits(2))
        stage.show(scenes.levels(*levels, name=NAME, **CANADIAN))
        expect(page.locator(".level .odometer")).to_have_text([AMOUNT] * count)
        assert misfits_at(page, SIZES[name], within="main") == [], count


def test_the_celebration_of_a_level(stage, clocked):
    top, *lower = crowded_levels(8)
    stage.show(crowded_info("four-card-poker-levels"), scenes.public())
    stage.show(scenes.levels(top, *lower, **CANADIAN))
    sign = clocked.live(f"{stage.url}/sign/table-1")
    meter = clocked.live(f"{stage.url}/meter/main")

    won = scenes.hit("won", stage.clock_ms() + 3_600_000, NAME, CENTS, table="table-1")
    stage.show(scenes.levels(top.model_copy(update={"hits": (won,)}), *lower, **CANADIAN))

    expect(sign.locator("#jackpot-note")).to_contain_text(AMOUNT)
    expect(meter.locator("#celebration")).to_contain_text(AMOUNT)
    assert misfits_at(meter, SIZES["meter"], within="#celebration", ignore=".rays") == []
    assert misfits_at(sign, SIZES["sign"], within="#jackpot") == []


def test_the_pit_its_sign_in_and_the_index(stage, screens):
    troubles = {
        "dealer": f"{NAME} {NAME}"[:80],
        "holds": [scenes.hold()],
        "prizes": [scenes.prize("verify")],
        "devices": [views.DeviceView(name="w" * 32, online=False, why=f"/dev/{UNBROKEN} is gone.")],
        "closed_spots": [f"seat{seat}.progressive" for seat in range(1, 8)],
        "round": 1_234_567,
    }
    stage.show(crowded_info(), scenes.pit(**troubles), crowded_info(table="t2", name=UNBROKEN))
    stage.show(scenes.pit(table="t2"), crowded_info(table="t3", pool="absent"))
    stage.show(scenes.meter(CENTS, name=NAME, pending=hits(2), alarms=12, **CANADIAN))
    stage.show(scenes.levels(*crowded_levels(8), pool="levels", **CANADIAN))

    page = screens.open(f"{stage.url}/pit")
    expect(page.get_by_label("Badge")).to_be_visible()
    assert misfits_at(page, SIZES["pit"]) == []
    tap(page, "abc")
    assert misfits_at(page, SIZES["pit"]) == []
    tap(page, "Use a pairing code")
    assert misfits_at(page, SIZES["pit"]) == []

    page.goto(stage.link(None, NAME))
    expect(page.locator("#summary")).to_contain_text("3 tables")
    expect(page.locator("#exit")).to_contain_text(NAME)
    assert misfits_at(page, SIZES["pit"], within="main", scrolls="html") == []

    page.goto(stage.url)
    expect(page.locator("li")).to_have_count(6)
    assert misfits_at(page, SIZES["index"], scrolls="html") == []

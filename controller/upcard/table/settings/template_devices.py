"""The `[devices]` sections of the example rigs, and the maps that they name."""

from collections.abc import Iterator

from upcard.game.bets import Bet
from upcard.game.rules import Game
from upcard.round.places import Area, Place, spot_of
from upcard_drivers.maps.files import DECK, card_tags_csv, chip_tags_csv

RIGS = {
    "basic": "a reading shuffler, a sensor on each bet spot, and a keypad",
    "standard": "a reading shuffler, sensors on the bet and card spots, a scanner and a keypad",
    "shoe": "a reading shoe, sensors on the bet and card spots, and a keypad",
    "rfid": "the standard rig, with antennas under the chips and the cards",
    "retrofit": "any shuffler, with no data link, a sensor on each bet spot, and a keypad",
}

_CHIP_MAP = "chips.csv"
_CARD_MAP = "card-tags.csv"
_SAMPLE_CHIP_CENTS = (100, 500, 2_500, 10_000, 50_000)

# Channels are the same in both games and all rigs, so a felt is wired once. Side bets follow.
_CHANNELS: dict[Bet | Area, int] = {Bet.ANTE: 1, Bet.PLAY: 2, Area.CARDS: 3, Bet.PROGRESSIVE: 4}
_HOLD_LAMP = "1:7"
_DEALERS_CARDS = "1:8"
_PORTS = "/dev/serial/by-id/REPLACE-WITH"

_SHUFFLER = f"""\
[devices.shuffler]
driver = "shuffler-link"
# Or "socket://HOST:PORT". For a shuffler on USB, give vendor and product instead.
port = "{_PORTS}-SHUFFLER"
baud = 115200
"""

_SHOE = f"""\
# Poker is dealt in the shoe's "Manual Burn Cards" mode.
[devices.shoe]
driver = "beetek"
port = "{_PORTS}-SHOE"
baud = 9600
"""

_SCANNER = """\
# Reads the dealer's sixth card, hands at a showdown, and badges.
[devices.scanner]
driver = "barcode-hid-pos"
# Replace these ids with your scanner's.
vendor = "1209"
product = "0002"
# Cards are coded as a suit digit, two rank digits and 0, unless `upcard enrol` has made a map.
# card_map = "cards.csv"
"""

_KEYPAD = """\
[devices.keypad]
driver = "hid-keypad"
# Replace these ids with your keypad's. Upcard takes the device, so do not name the PC's keyboard.
vendor = "1209"
product = "0003"
keys = { lock = "+", reveal = "-", void = "*" }
"""


_RETROFIT = """\
# No device here deals, so a hand is known once it is keyed in, scanned, or read by a card antenna.
# docs/commissioning.md shows how to add antennas. For a scanner, take the # from its section.
"""


def devices_toml(
    game: Game, rig: str, seats: int, *, has_pool: bool, progressive_only: bool = False
) -> Iterator[str]:
    if rig not in RIGS:
        raise ValueError(f"there is no rig {rig!r}. Use one of {', '.join(RIGS)}")
    yield {"shoe": _SHOE, "retrofit": _RETROFIT}.get(rig, _SHUFFLER)
    if rig == "retrofit":
        yield "".join(f"# {line}" for line in _scanner_keys())
    if rig in ("standard", "rfid"):
        yield _SCANNER
    yield _KEYPAD
    uses: list[Bet | Area] = [Bet.PROGRESSIVE] if progressive_only else [*game.bets]
    if rig not in ("basic", "retrofit"):
        uses.append(Area.CARDS)
    yield _spots(game, seats, uses, has_pool=has_pool)
    if rig == "rfid":
        yield from (_reader(game, seat) for seat in range(1, seats + 1))


def _scanner_keys() -> list[str]:
    return [line for line in _SCANNER.splitlines(keepends=True) if not line.startswith("#")]


def map_files(rig: str) -> dict[str, str]:
    """Samples that show the format, by file name. No real chip or card has these tags."""
    if rig != "rfid":
        return {}
    chips = {f"E000C0{n:010X}": cents for n, cents in enumerate(_SAMPLE_CHIP_CENTS, 1)}
    cards = {f"E000CA{n:010X}": card for n, card in enumerate(DECK, 1)}
    return {_CHIP_MAP: chip_tags_csv(chips), _CARD_MAP: card_tags_csv(cards)}


def _spots(game: Game, seats: int, uses: list[Bet | Area], *, has_pool: bool) -> str:
    side_bets = [bet for bet in game.bets if bet not in _CHANNELS]
    # Channels 7 and 8 of the first unit are the dealer's, so a third side bet goes beyond them.
    channels = _CHANNELS | dict(zip(side_bets, (5, 6, 9, 10), strict=False))
    names, card_spots = [name for name in channels if name in uses], Area.CARDS in uses

    dealers = f'"{Place.DEALER.card_spot}" = "{_DEALERS_CARDS}"\n'
    unused = [bet for bet in game.bets if bet.pooled and not has_pool]

    def wires(wired: list[Bet | Area]) -> str:
        lines = [
            ("# " if name in unused else "")
            + f'"{spot_of(seat, name)}" = "{seat}:{channels[name]}"\n'
            for seat in range(1, seats + 1)
            for name in wired
        ]
        return "".join(lines) + (dealers if card_spots else "")

    return f"""\
# One I/O module for each seat, on one RS-485 bus, with the seat's number as its unit address.
[devices.spots]
driver = "modbus-io"
port = "{_PORTS}-RS485-ADAPTER"
# Set every module to this rate. The poll cycle decides how soon a lamp lights.
baud = 115200

# Each spot's "unit:channel". A side bet with no sensor is not offered.
# `upcard commission` verifies this wiring with a chip.
[devices.spots.inputs]
{wires(names)}
# A bet's lamp is lit while that bet is accepted, and a card spot's when the next packet goes there.
[devices.spots.lamps]
{wires([name for name in names if name != Bet.PLAY])}hold = "{_HOLD_LAMP}"
"""


def _reader(game: Game, seat: int) -> str:
    """The progressive's stake is fixed, so its presence sensor is enough."""
    names: list[Bet | Area] = [
        *(bet for bet in game.bets if not bet.racked),
        Area.PAYOUT,
        Area.CARDS,
    ]
    spots = [spot_of(seat, name) for name in names] + (
        [Place.DEALER.card_spot] if seat == 1 else []
    )
    antennas = "".join(f'"{spot}" = {number}\n' for number, spot in enumerate(spots, 1))
    preface = (
        "# One reader for each seat, because a reader polls its antennas in turn.\n"
        "# They are on a multiplexer's outputs, 1 to 8. docs/devices.md has the other choice.\n"
        "# The two maps are samples. Delete them, and make your own with `upcard enrol`.\n"
    )
    return f"""\
{preface if seat == 1 else ""}[devices.chips{seat}]
driver = "feig-rfid"
port = "{_PORTS}-READER-{seat}"
antenna_switch = "multiplexer"
chip_map = "{_CHIP_MAP}"
card_map = "{_CARD_MAP}"

[devices.chips{seat}.antennas]
{antennas}"""

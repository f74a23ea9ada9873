"""`upcard check` names a map that cannot match a whole deck on its reader."""

import pytest

from upcard.table.settings.file import read_table
from upcard_drivers.maps import files as maps

TAGS = {f"E00401501A2B3C{37 * number % 256:02X}": card for number, card in enumerate(maps.DECK)}
CODES = maps.suit_rank_codes()


def low_byte_first(tag):
    return bytes.fromhex(tag)[::-1].hex(":").upper()


def about(result, name):
    return [line for line in result.output.splitlines() if name in line]


@pytest.mark.parametrize("name", ["card-tags.csv", "chips.csv"])
def test_a_map_with_every_tag_reversed_fails_once_and_names_the_byte_order(upcard, table, name):
    path = table(rig="rfid").path
    tags = [*TAGS, "E00401501A2B3DE0"]
    heading, value = ("Card", "As") if name == "card-tags.csv" else ("Value", "5")
    rows = "".join(f"{low_byte_first(tag)},{value}\n" for tag in tags)
    path.with_name(name).write_text(f"UID,{heading}\n{rows}")

    result = upcard("check", path)

    [line] = about(result, name)
    assert "every tag low byte first" in line
    assert "003C2B1A500104E0 as E00401501A2B3C00" in line
    assert result.exit_code == 1


def test_the_cards_whose_tags_cannot_match_are_named(upcard, table):
    path, tags = table(rig="rfid").path, {card: tag for tag, card in TAGS.items()}
    tags |= {"2s": low_byte_first(tags["2s"]), "Th": "00000000DEADBEEF"}
    del tags["Qd"], tags["Kd"]
    rows = maps.card_tags_csv({tag: card for card, tag in tags.items()})
    path.with_name("card-tags.csv").write_text(rows)

    result = upcard("check", path)

    backwards, foreign, missing = about(result, "card-tags.csv")
    assert "1 card (2s) low byte first" in backwards
    assert "do not begin with E0, as ISO 15693 tags do, for 1 card (Th)" in foreign
    assert "lacks 2 cards (Qd Kd)" in missing
    assert result.exit_code == 0


def without(*cards):
    return {code: card for code, card in CODES.items() if card not in cards}


@pytest.mark.parametrize(
    ("driver", "codes", "said"),
    [
        ("keyboard", CODES, None),
        ("keyboard", without("Th"), "lacks 1 card (Th)"),
        ("keyboard", without("7s", "8s") | {"7": "7s", "8": "8s"}, "for 2 cards (7s 8s)"),
        ("hid-pos", without("7s", "8s") | {"7": "7s", "8": "8s"}, None),
        ("keyboard", without("As") | {"210": "As"}, "begins with that of 1 card (As)"),
        ("hid-pos", without("As") | {"]C02100": "As"}, "for 2 cards (As Th)"),
    ],
)
def test_the_cards_that_a_scanner_cannot_match_are_named(upcard, table, driver, codes, said):
    file = table().replace('# card_map = "cards.csv"', 'card_map = "cards.csv"')
    file.replace('driver = "barcode-hid-pos"', f'driver = "barcode-{driver}"')
    file.path.with_name("cards.csv").write_text(maps.barcodes_csv(codes))

    lines = about(upcard("check", file.path), "cards.csv")

    assert [said in line for line in lines] == [True] if said else lines == []


def test_settings_that_are_read_again_for_an_edition_keep_their_map(table):
    first = table(rig="rfid").load()

    again = read_table(first.source)

    assert again.devices["chips1"].chip_map is first.devices["chips1"].chip_map


def test_readers_that_name_one_map_share_one_reading_of_it(table):
    file = table(rig="rfid")

    def chip_maps():
        return [each.chip_map for each in file.load().devices.values() if hasattr(each, "chip_map")]

    first, *others = chip_maps()
    assert [each is first for each in others] == [True] * 6

    file.path.with_name("chips.csv").write_text("tag,value\nE004010000000001,5\n")
    assert chip_maps()[0].entries == {"E004010000000001": 500}

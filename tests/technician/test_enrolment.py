import asyncio
import contextlib
import random

import pytest

from upcard.technician.bench import running
from upcard.technician.enrolment import Draft, enrol_chips, enrol_deck, presented
from upcard_config.errors import UserError
from upcard_drivers.maps import files as maps
from upcard_drivers.rfid.feig.settings import FeigSettings
from upcard_sim.devices.feig import Reader
from upcard_sim.wire.virtual import VirtualPorts

TAGS = [f"E0040100000000{n:02X}" for n in range(120)]


@contextlib.asynccontextmanager
async def laid_in_turn(stacks, said):
    """Each stack rests on the antenna for two seconds, and is then lifted."""
    ports, reader = VirtualPorts(), Reader(random.Random(0))
    section = (await ports.serial("reader", reader, baud=38400)).settings
    section |= {"driver": "feig-rfid", "antennas": {"seat1.ante": 1}, "chip_map": "chips.csv"}
    settings = FeigSettings.model_validate(section, context={"without_maps": True})
    for turn, stack in enumerate(stacks):
        asyncio.get_running_loop().call_later(4 * turn + 1, reader.lay, 1, stack)
        asyncio.get_running_loop().call_later(4 * turn + 3, reader.lay, 1, [])
    async with running({"reader": settings.build_unmapped(ports, settings.antennas)}) as bench:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(4 * len(stacks) + 1):
                yield presented(bench, said.append)


async def enrol_cards(path, stacks):
    said = []
    async with laid_in_turn(stacks, said) as source:
        await enrol_deck(Draft(path, maps.read_card_tags, maps.card_tags_csv), source, said.append)
    return said


async def enrol_stacks(path, stacks, cents, count):
    said, draft = [], Draft(path, maps.read_chip_tags, maps.chip_tags_csv)
    async with laid_in_turn(stacks, said) as source:
        await enrol_chips(draft, source, said.append, cents, count)
    return said


async def test_an_interrupted_deck_is_finished_and_then_a_second_is_begun(tmp_path):
    path, singles = tmp_path / "cards.csv", [[tag] for tag in TAGS]
    await enrol_cards(path, singles[:20])
    said = await enrol_cards(path, singles[20:52])
    assert said[0] == "[21/52] Present the 8 of hearts."
    assert said[-1].startswith("The deck is complete.")

    await enrol_cards(path, singles[52:54])
    assert maps.read_card_tags(path) == dict(zip(TAGS, [*maps.DECK, "As", "2s"], strict=False))


async def test_a_card_shown_twice_and_two_cards_at_once_are_refused(tmp_path):
    path = tmp_path / "cards.csv"
    said = await enrol_cards(path, [TAGS[:1], TAGS[:1], TAGS[1:3], TAGS[3:4]])
    assert "already enrolled, as the ace of spades" in said[2]
    assert "2 cards at once" in said[3]
    assert maps.read_card_tags(path) == {TAGS[0]: "As", TAGS[3]: "2s"}


async def test_chips_are_enrolled_by_the_stack_and_never_change_value(tmp_path):
    path = tmp_path / "chips.csv"
    await enrol_stacks(path, [TAGS[:10], TAGS[5:20]], cents=500, count=20)
    said = await enrol_stacks(path, [TAGS[19:24], TAGS[30:36], TAGS[40:45]], cents=2500, count=5)

    assert "Refused 1 already enrolled at 5.00" in said[1]
    assert "Refused 6 new, as only 5 remain" in said[3]
    expected = dict.fromkeys(TAGS[:20], 500) | dict.fromkeys(TAGS[40:45], 2500)
    assert maps.read_chip_tags(path) == expected


async def test_somebodys_notes_in_a_map_are_not_lost(tmp_path):
    path, annotated = tmp_path / "chips.csv", f"Tray 4\ntag;value;note\n{TAGS[0]};5;chipped\n"
    path.write_text(annotated)
    await enrol_stacks(path, [TAGS[1:2], TAGS[2:3]], cents=500, count=2)
    assert (tmp_path / "chips.csv.bak").read_text() == annotated
    assert len(maps.read_chip_tags(path)) == 3


def test_a_damaged_map_is_not_written_over(tmp_path):
    (tmp_path / "chips.csv").write_text("tag,value\nnonsense,5\n")
    with pytest.raises(UserError, match=r"chips\.csv:2: 'NONSENSE' is not a tag"):
        Draft(tmp_path / "chips.csv", maps.read_chip_tags, maps.chip_tags_csv)

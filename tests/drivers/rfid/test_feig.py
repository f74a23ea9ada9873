import asyncio
import contextlib
import random
import statistics
from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from upcard_drivers.conformance import Recording, recording
from upcard_drivers.maps import files as maps
from upcard_drivers.readings import (
    Alarm,
    CardsRead,
    ChipsRead,
    Offline,
    Online,
    Survey,
    Surveyed,
    now_ms,
)
from upcard_drivers.rfid.feig import frames
from upcard_drivers.rfid.feig.driver import LONGEST_SURVEY_MS
from upcard_drivers.rfid.feig.settings import FeigSettings
from upcard_sim.devices import feig
from upcard_sim.wire import cable as wire
from upcard_sim.wire.virtual import VirtualPorts

FIVES = [f"E0040100000005{n:02X}" for n in range(60)]
QUARTERS = [f"E0040100000025{n:02X}" for n in range(20)]
CHIPS = dict.fromkeys(FIVES, 500) | dict.fromkeys(QUARTERS, 2500)
TAG_OF = {card: f"E0040200000000{n:02X}" for n, card in enumerate(maps.DECK)}
ANTENNAS = {"seat1.ante": 1, "seat1.play": 2, "seat1.payout": 3, "seat1.cards": 4}

ONE_TAG = bytes.fromhex("11 00 B0 00 01 03 00 E0 16 80 FF 08 00 50 24 80 75")
ONE_TAG_ADVANCED = bytes.fromhex("02 00 13 00 B0 00 01 03 D1 E0 04 02 00 00 01 AA 76 B1 94")
NO_TAG = bytes.fromhex("06 00 B0 01 5C 63")
INVENTORY = bytes.fromhex("07 FF B0 01 00 1C 56")


def test_requests_are_the_published_frames():
    assert frames.request(0xFF, frames.INVENTORY, frames.FIRST_TAGS) == INVENTORY
    advanced = frames.request(0xFF, frames.INVENTORY, frames.FIRST_TAGS, advanced=True)
    assert advanced == bytes.fromhex("02 00 09 FF B0 01 00 18 43")


def test_the_published_replies_give_their_tags():
    replies = frames.ReplyParser().feed(NO_TAG + ONE_TAG + ONE_TAG_ADVANCED)
    tags = [frames.tags_in(reply) for reply in replies]
    assert tags == [[], ["E01680FF08005024"], ["E00402000001AA76"]]


def test_the_simulated_reader_sends_the_published_replies():
    reader, sent = feig.Reader(random.Random(0), feig.PERFECT), []
    reader.send = sent.append
    reader.receive(INVENTORY)
    reader.lay(1, ["E01680FF08005024"])
    reader.receive(INVENTORY)
    assert sent == [NO_TAG, ONE_TAG]


@pytest.mark.parametrize("frame", [ONE_TAG, ONE_TAG_ADVANCED])
def test_no_flipped_bit_makes_a_tag(frame):
    for bit in range(len(frame) * 8):
        damaged = (int.from_bytes(frame) ^ 1 << bit).to_bytes(len(frame))
        assert frames.ReplyParser().feed(damaged) == []


@given(st.lists(st.binary(max_size=400) | st.just(b"\x02\x09\xff\x00\xb0" * 300), max_size=8))
def test_the_parser_stays_small_and_finds_the_next_good_frame(chunks):
    parser = frames.ReplyParser()
    for chunk in chunks:
        for reply in parser.feed(chunk):
            frames.tags_in(reply)
        assert len(parser) <= frames.LONGEST_FRAME
    assert frames.tags_in(parser.feed(ONE_TAG)[-1]) == ["E01680FF08005024"]


def feig_settings(folder, **keys):
    (folder / "chips.csv").write_text(maps.chip_tags_csv(CHIPS))
    (folder / "cards.csv").write_text(maps.card_tags_csv({t: c for c, t in TAG_OF.items()}))
    section = {"driver": "feig-rfid", "port": "reader", "antennas": ANTENNAS}
    section |= {"chip_map": "chips.csv", "card_map": "cards.csv"} | keys
    return FeigSettings.model_validate(section, context={"folder": folder})


@dataclass
class Seat:
    reader: feig.Reader
    cable: wire.Cable
    record: Recording

    def lay(self, spot, tags):
        self.reader.lay(ANTENNAS[spot], tags)

    def values(self, spot):
        chips = [read.cents for read in self.record.of(ChipsRead) if read.spot == spot]
        return chips + [read.cards for read in self.record.of(CardsRead) if read.spot == spot]

    async def shows(self, spot, value):
        await self.record.until(lambda: self.values(spot)[-1:] == [value], f"{value} on {spot}")

    async def survey(self):
        token = len(self.record.of(Surveyed)) + 1
        self.record.driver.order(Survey(token))
        assert await self.record.wait_for(Surveyed, token) == Surveyed(token)


@contextlib.asynccontextmanager
async def wired(folder, conditions=wire.CLEAN, **keys):
    ports, reader = VirtualPorts(), feig.Reader(random.Random(1))
    cable = await ports.serial("reader", reader, baud=feig.BAUD, bits=feig.BITS)
    cable.conditions = conditions
    async with recording(feig_settings(folder, **keys), ports) as record:
        yield Seat(reader, cable, record)


@pytest.fixture
def seat(tmp_path):
    return wired(tmp_path)


LINKS = {
    "clean": wire.CLEAN,
    "byte-by-byte": wire.BYTE_BY_BYTE,
    "noisy": wire.NOISY,
    "slow": wire.SLOW,
    "lossy": wire.LOSSY,
    "echoing": wire.Conditions(echo=True),
}


@pytest.mark.parametrize("frame", ["standard", "advanced"])
@pytest.mark.parametrize("link", LINKS)
async def test_a_bet_is_placed_capped_and_swept(tmp_path, link, frame):
    hand = frozenset(["As", "Th", "9c", "9d", "2s"])
    async with wired(tmp_path, LINKS[link], frame=frame) as seat:
        await seat.shows("seat1.ante", 0)
        seat.lay("seat1.cards", map(TAG_OF.get, hand))
        for tags, cents in ((FIVES[:3], 1500), (FIVES[:3] + QUARTERS[:1], 4000), ([], 0)):
            seat.lay("seat1.ante", tags)
            await seat.shows("seat1.ante", cents)
        await seat.shows("seat1.cards", hand)

        assert [v for v in seat.values("seat1.ante") if v is not None] == [0, 1500, 4000, 0]
        assert set(seat.values("seat1.play")) <= {0, None}


async def test_a_busy_seat_reports_a_change_in_about_a_second_and_dates_it_truly(tmp_path):
    more = {"seat1.aces_up": 5, "seat1.bad_beat": 6, "seat1.progressive": 7}
    delays_ms, surveys_ms = [], []
    async with wired(tmp_path, antennas=ANTENNAS | more) as seat:
        seat.lay("seat1.cards", list(TAG_OF.values())[:5])
        for stack, antenna in enumerate((1, 5, 6, 7)):
            seat.reader.lay(antenna, QUARTERS[stack * 4 :][:4])
        await seat.survey()
        for count in (1, 5, 0, 12, 11, 2, 0) * 10:
            await asyncio.sleep(1.37)
            moved_ms = now_ms()
            seat.lay("seat1.play", FIVES[:count])
            await seat.shows("seat1.play", count * 500)
            read = seat.record.of(ChipsRead)[-1]
            assert read.since_ms <= moved_ms <= read.at_ms
            await seat.survey()
            delays_ms.append(read.at_ms - moved_ms)
            surveys_ms.append(now_ms() - read.at_ms)

    for name, times in (("change", delays_ms), ("survey", surveys_ms)):
        print(f"{name}: median {statistics.median(times):.0f} ms, longest {max(times)} ms")
    assert max(delays_ms) <= 1200


async def test_resting_stacks_are_reported_once_despite_poor_reception(seat):
    seat.reader.reception = feig.POOR
    seat.lay("seat1.ante", FIVES[:10])
    seat.lay("seat1.play", QUARTERS[:6])
    await asyncio.sleep(120)
    spots = ("seat1.ante", "seat1.play", "seat1.payout")
    assert [seat.values(spot) for spot in spots] == [[5000], [15_000], [0]]


async def test_a_tag_that_two_antennas_hear_steadily_is_counted_once(seat):
    seat.lay("seat1.ante", FIVES[:2])
    await seat.shows("seat1.ante", 1000)
    seat.reader.reception = feig.Reception(stray=0.9)
    await asyncio.sleep(30)
    assert (seat.values("seat1.ante"), seat.values("seat1.play")) == ([1000], [0])


async def test_chips_slid_to_the_next_spot_move_with_it(seat):
    seat.lay("seat1.ante", FIVES[:2])
    await seat.shows("seat1.ante", 1000)
    seat.lay("seat1.ante", [])
    seat.lay("seat1.play", FIVES[:2])
    await seat.survey()
    assert (seat.values("seat1.ante"), seat.values("seat1.play")) == ([1000, 0], [0, 1000])


async def test_a_stack_too_tall_for_one_reply_is_read_whole(seat):
    seat.lay("seat1.payout", FIVES)
    await seat.shows("seat1.payout", 30_000)


async def test_a_survey_counts_a_chip_put_down_just_before_it(seat):
    for count in (1, 2, 0, 3) * 10:
        seat.lay("seat1.ante", FIVES[:count])
        await seat.survey()
        assert seat.values("seat1.ante")[-1] == count * 500


async def test_a_survey_gives_up_on_tags_that_never_settle(seat):
    async def juggle():
        while True:
            for tag in FIVES:
                seat.lay("seat1.ante", [tag])
                await asyncio.sleep(0.15)

    await seat.survey()
    juggling, asked_ms = asyncio.create_task(juggle()), now_ms()
    await seat.survey()
    assert now_ms() - asked_ms <= LONGEST_SURVEY_MS + 100
    assert seat.values("seat1.ante")[-1] is None

    juggling.cancel()
    await seat.shows("seat1.ante", 500)


async def test_a_foreign_chip_makes_the_stake_unknown_but_a_tucked_card_does_not(seat):
    seat.lay("seat1.ante", [FIVES[0], TAG_OF["As"]])
    await seat.shows("seat1.ante", 500)
    seat.lay("seat1.ante", [FIVES[0], "E0FFFFFFFFFFFFFF"])
    await seat.shows("seat1.ante", None)
    assert "seat1.ante" in (await seat.record.wait_for(Alarm)).text


async def test_a_cut_antenna_is_unknown_and_the_rest_go_on(seat):
    await seat.survey()
    seat.reader.cut_antennas.add(2)
    seat.lay("seat1.ante", FIVES[:1])
    await seat.survey()
    assert (seat.values("seat1.ante"), seat.values("seat1.play")) == ([0, 500], [0, None])
    assert "Antenna 2, on seat1.play" in (await seat.record.wait_for(Alarm)).text

    seat.reader.cut_antennas.clear()
    await seat.shows("seat1.play", 0)


async def test_a_late_reply_is_not_taken_for_the_next_antennas(seat):
    seat.lay("seat1.ante", FIVES[:1])
    await seat.shows("seat1.ante", 500)
    held = []

    def one_reply_behind_if_it_has_tags(reply):
        late, held[:] = b"".join(held), [reply] if reply[2:4] == b"\xb0\x00" else []
        return late if held else late + reply

    seat.cable.tamper = one_reply_behind_if_it_has_tags
    await seat.shows("seat1.ante", None)
    assert set(seat.values("seat1.play")) == {0}


async def test_a_reader_that_falls_silent_is_one_fault(seat):
    seat.lay("seat1.ante", FIVES[:1])
    await seat.shows("seat1.ante", 500)
    seat.cable.tamper = lambda reply: b""
    await asyncio.sleep(30)
    seat.cable.tamper = None
    await seat.record.wait_for(Online, 2)
    await seat.shows("seat1.ante", 500)

    assert seat.values("seat1.ante") == [500, None, 500]
    [fault] = seat.record.of(Offline)
    assert "does not answer" in fault.why


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"antennas": {"seat1.ante": 1, "seat1.play": 1}}, "both use antenna 1"),
        ({"chip_map": None}, "seat1.ante needs a map"),
        ({"chip_map": "absent.csv"}, "absent.csv: there is no such file"),
    ],
)
def test_unusable_settings_are_refused(tmp_path, keys, message):
    with pytest.raises(ValidationError, match=message):
        feig_settings(tmp_path, **keys)

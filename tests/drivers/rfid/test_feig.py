import asyncio
import contextlib
import itertools
import random
import re
import statistics
from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from tests.drivers.rfid.test_tag_filter import RESTACK_POLLS
from tests.support.frames import said_by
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
from upcard_drivers.rfid.feig import driver, frames, switches
from upcard_drivers.rfid.feig.driver import LONGEST_SURVEY_MS
from upcard_drivers.rfid.feig.settings import FeigSettings
from upcard_sim.devices import feig
from upcard_sim.devices.feig_multiplexer import Multiplexer
from upcard_sim.wire import cable as wire
from upcard_sim.wire.virtual import VirtualPorts

FIVES = [f"E0040100000005{n:02X}" for n in range(60)]
QUARTERS = [f"E0040100000025{n:02X}" for n in range(20)]
CHIPS = dict.fromkeys(FIVES, 500) | dict.fromkeys(QUARTERS, 2500)
TAG_OF = {card: f"E0040200000000{n:02X}" for n, card in enumerate(maps.DECK)}
ANTENNAS = {"seat1.ante": 1, "seat1.play": 2, "seat1.payout": 3, "seat1.cards": 4}

ONE_POLL_MS = 120

ONE_TAG = bytes.fromhex("11 00 B0 00 01 03 00 E0 16 80 FF 08 00 50 24 80 75")
ONE_TAG_ADVANCED = bytes.fromhex("02 00 13 00 B0 00 01 03 D1 E0 04 02 00 00 01 AA 76 B1 94")
NO_TAG = bytes.fromhex("06 00 B0 01 5C 63")
INVENTORY = bytes.fromhex("07 FF B0 01 00 1C 56")


def test_requests_are_the_published_frames():
    assert frames.request(0xFF, frames.INVENTORY, frames.FIRST_TAGS) == INVENTORY
    advanced = frames.request(0xFF, frames.INVENTORY, frames.FIRST_TAGS, advanced=True)
    assert advanced == bytes.fromhex("02 00 09 FF B0 01 00 18 43")


def test_a_multiplexer_is_sent_its_manuals_request_within_the_transparent_command():
    selection = switches.Multiplexer(address=1).selection(5)
    request = frames.request(0xFF, switches.Multiplexer.command, selection)

    assert request[:-2] == bytes.fromhex("10 FF BF 02 0020 021F  02 DD FE 01 05 00")


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        pytest.param("BF 02 0020 021F 02 DD FE 01 08 00", "00 00 00", id="output 8"),
        pytest.param("BF 02 0020 021F 02 DD FE 01 09 00", "00 00 11", id="output 9"),
        pytest.param("BF 02 0020 021F 02 DD FE 01 03 03", "00 00 11", id="both inputs on one"),
        pytest.param("BF 02 0020 021F 02 DD FE 02 03 00", "01", id="another address"),
        pytest.param("BF 02 0020 021F 02 DD 01 03 00", "01", id="no maker's code"),
        pytest.param("BF 02 0004 021F 02 DD FE 01 03 00", "02", id="a length in bytes"),
        pytest.param("DD 01 03 00", "80", id="not passed on"),
        pytest.param("6A 01", "00", id="field on"),
        pytest.param("6A 02", "11", id="an output that it lacks"),
    ],
)
def test_the_simulated_mr101_and_multiplexer_hold_to_their_manuals(command, answer):
    said = said_by(reader := feig.Reader(random.Random(0), multiplexer=Multiplexer()))
    command, answer = bytes.fromhex(command), bytes.fromhex(answer)
    reader.receive(frames.request(0xFF, command[0], command[1:]))

    assert said[0][3:].startswith(answer)


@pytest.mark.parametrize(("pause_s", "replies"), [(0.012, [NO_TAG]), (0.013, [])])
def test_the_simulated_reader_drops_a_request_with_a_pause_in_it(pause_s, replies):
    said = said_by(reader := feig.Reader(random.Random(0)))
    reader.receive(INVENTORY[:3])
    reader.heard_silence(pause_s)
    reader.receive(INVENTORY[3:])

    assert said == replies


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
async def wired(folder, conditions=wire.CLEAN, reader=None, **keys):
    """An MR101 and its multiplexer, unless the test brings a reader and its settings."""
    if reader is None:
        reader = feig.Reader(random.Random(1), multiplexer=Multiplexer())
        keys["antenna_switch"] = "multiplexer"
    ports = VirtualPorts()
    cable = await ports.serial("reader", reader, baud=feig.BAUD, bits=feig.BITS)
    cable.conditions = conditions
    async with recording(feig_settings(folder, **keys), ports) as record:
        yield Seat(reader, cable, record)


@pytest.fixture
def seat(tmp_path):
    return wired(tmp_path)


async def juggle(seat):
    """Each chip stays for a few polls: too long to be a stray, and too short to have arrived."""
    for first in itertools.cycle(range(len(FIVES) - 3)):
        seat.lay("seat1.ante", FIVES[first : first + 3])
        await asyncio.sleep(0.25)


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
        assert seat.reader.ignored == 0 or link == "lossy"


async def test_settings_that_name_no_switch_use_the_readers_own_outputs(tmp_path):
    async with wired(
        tmp_path, reader=feig.Reader(random.Random(1), outputs=4), timeout_ms=20
    ) as seat:
        seat.lay("seat1.play", FIVES[:2])
        await seat.survey()

    assert (seat.values("seat1.ante"), seat.values("seat1.play")) == ([0], [1000])


async def test_a_reader_with_one_antenna_needs_no_multiplexer(tmp_path):
    reader = feig.Reader(random.Random(1), outputs=1)
    async with wired(tmp_path, reader=reader, antennas={"seat1.ante": 1}) as seat:
        seat.lay("seat1.ante", FIVES[:2])
        await seat.shows("seat1.ante", 1000)


@pytest.mark.parametrize(
    ("multiplexer", "keys", "words"),
    [
        ({}, {}, r'no output for antenna 2 \(status 11\).* set antenna_switch = "multiplexer"'),
        (None, {"antenna_switch": "multiplexer"}, "no multiplexer at address 1"),
        ({"address": 2}, {"antenna_switch": "multiplexer"}, "multiplexer_address"),
        ({"outputs": 3}, {"antenna_switch": "multiplexer"}, "refuses output 4"),
    ],
    ids=["released settings on an MR101", "no multiplexer", "another address", "too few outputs"],
)
async def test_a_wrong_switch_is_one_fault_and_no_spot_is_read(tmp_path, multiplexer, keys, words):
    multiplexer = None if multiplexer is None else Multiplexer(**multiplexer)
    reader = feig.Reader(random.Random(1), multiplexer=multiplexer)
    async with wired(tmp_path, reader=reader, **keys) as seat:
        await asyncio.sleep(30)

    [fault] = seat.record.of(Offline)
    assert re.search(words, fault.why)
    assert not seat.record.of(Online)
    assert [seat.values(spot) for spot in ANTENNAS] == [[None]] * 4


async def test_a_reader_that_will_not_pass_the_command_on_is_named(seat):
    seat.cable.tamper = lambda reply: frames.request(0, frames.TRANSPARENT, b"\x82")

    assert "Turn its scan mode off" in (await seat.record.wait_for(Offline)).why


async def test_a_multiplexer_that_loses_power_leaves_its_spots_unknown_and_not_empty(seat):
    seat.lay("seat1.ante", FIVES[:1])
    await seat.shows("seat1.ante", 500)
    seat.reader.multiplexer.powered = False
    await asyncio.sleep(10)
    seat.reader.multiplexer.powered = True
    await seat.shows("seat1.ante", 500)

    assert seat.values("seat1.ante") == [500, None, 500]


async def test_a_driver_that_leaves_too_little_silence_reads_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(driver, "SILENCE_MS", 4.9)
    async with wired(tmp_path) as seat:
        await asyncio.sleep(30)

    assert seat.reader.ignored > 0
    assert seat.values("seat1.ante") == [None]


@contextlib.asynccontextmanager
async def busy_seat(folder, antennas=7):
    """Four chips on each bet but the Play, and a hand of cards, as far as the antennas go."""
    more = {"seat1.aces_up": 5, "seat1.bad_beat": 6, "seat1.progressive": 7}
    async with wired(folder, antennas=dict(list((ANTENNAS | more).items())[:antennas])) as seat:
        seat.lay("seat1.cards", list(TAG_OF.values())[:5])
        for stack, antenna in enumerate((1, 5, 6, 7)):
            seat.reader.lay(antenna, QUARTERS[stack * 4 :][:4])
        await seat.survey()
        yield seat


@pytest.mark.parametrize("antennas", [2, 4, 7])
async def test_a_change_is_reported_in_time_and_dated_truly(tmp_path, antennas):
    """The tag reader's times in docs/figures.md."""
    chance, delays_ms, surveys_ms = random.Random(11), [], []
    async with busy_seat(tmp_path, antennas) as seat:
        for count in (1, 5, 0, 12, 11, 2, 0) * 10:
            await asyncio.sleep(chance.uniform(1, 3))
            moved_ms = now_ms()
            seat.lay("seat1.play", FIVES[:count])
            await seat.shows("seat1.play", count * 500)
            read = seat.record.of(ChipsRead)[-1]
            assert read.since_ms <= moved_ms <= read.at_ms
            await seat.survey()
            delays_ms.append(read.at_ms - moved_ms)
            surveys_ms.append(now_ms() - read.at_ms)

    for name, times in (("change", delays_ms), ("survey", surveys_ms)):
        median_ms = statistics.median(times)
        print(f"{antennas} antennas, {name}: median {median_ms:.0f} ms, longest {max(times)} ms")
    assert statistics.median(delays_ms) <= 1500
    assert max(delays_ms + surveys_ms) < LONGEST_SURVEY_MS
    assert all(read.cents is not None for read in seat.record.of(ChipsRead))


async def test_an_antenna_in_doubt_is_polled_as_often_as_the_filters_figures_assume(tmp_path):
    async with busy_seat(tmp_path) as seat:
        juggling, requests, polls = asyncio.create_task(juggle(seat)), [], []
        seat.cable.on_request = requests.append
        await asyncio.sleep(5)
        for _ in range(100):
            requests.clear()
            await asyncio.sleep(2)
            polls.append(sum(bytes.fromhex("DD FE 01 01") in each for each in requests))
        juggling.cancel()

    assert statistics.quantiles(polls, n=20)[0] >= RESTACK_POLLS


async def test_an_antenna_in_constant_doubt_does_not_starve_the_others(seat):
    await seat.survey()
    juggling = asyncio.create_task(juggle(seat))
    await asyncio.sleep(5)
    seat.lay("seat1.payout", QUARTERS[:1])
    async with asyncio.timeout(3):
        await seat.shows("seat1.payout", 2500)
    juggling.cancel()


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
    await seat.survey()
    juggling, asked_ms = asyncio.create_task(juggle(seat)), now_ms()
    await seat.survey()
    assert now_ms() - asked_ms <= LONGEST_SURVEY_MS + ONE_POLL_MS
    assert seat.values("seat1.ante")[-1] is None

    juggling.cancel()
    await seat.shows("seat1.ante", 1500)


async def test_a_foreign_chip_makes_the_stake_unknown_but_a_tucked_card_does_not(seat):
    seat.lay("seat1.ante", [FIVES[0], TAG_OF["As"]])
    await seat.shows("seat1.ante", 500)
    seat.lay("seat1.ante", [FIVES[0], "E0FFFFFFFFFFFFFF"])
    await seat.shows("seat1.ante", None)
    assert "seat1.ante" in (await seat.record.wait_for(Alarm)).text


async def test_a_foreign_chip_laid_while_its_spot_is_unknown_is_named_once(seat):
    await seat.survey()
    for outage in (1, 2):
        seat.cable.unplug()
        await seat.record.wait_for(Offline, outage)
        seat.lay("seat1.ante", ["E0FFFFFFFFFFFFFF"])
        seat.cable.replug()
        await seat.record.wait_for(Online, outage + 1)
        await seat.survey()

        assert seat.record.of(Alarm) == [Alarm("warning", "A tag on seat1.ante is not in the map.")]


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


async def test_lock_does_not_wait_for_a_reader_that_is_known_to_be_silent(seat):
    seat.cable.tamper = lambda reply: b""
    await seat.record.wait_for(Offline)
    for _ in range(50):
        await asyncio.sleep(0.3)
        async with asyncio.timeout(0.1):
            await seat.survey()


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
        ({"antenna_switch": "multiplexer", "antennas": {"seat1.ante": 9}}, "has 8 outputs"),
        ({"chip_map": None}, "seat1.ante needs a map"),
        ({"chip_map": "absent.csv"}, "absent.csv: there is no such file"),
    ],
)
def test_unusable_settings_are_refused(tmp_path, keys, message):
    with pytest.raises(ValidationError, match=message):
        feig_settings(tmp_path, **keys)

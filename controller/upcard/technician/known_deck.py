"""Proves that the card source reports cards in the order in which they really lie.

The sixth-card check depends on which end of a packet is the bottom, and no sensor can tell. So a
person looks at real cards, and their word is compared with the device's.
"""

from collections.abc import Sequence

from upcard.technician.bench import Bench, Say
from upcard_drivers import readings as r

PACKET_CARDS = 5
ReadCards = Sequence[str | None]


async def deal_packet(bench: Bench, say: Say) -> ReadCards:
    """Deal one packet and unload the rest, so that this shuffle can never be played."""
    say("Load a deck into the shuffler, unless one is ready.")
    earlier = [reading for _, reading in await bench.connect()]
    while not (ready := [each for each in earlier if isinstance(each, r.ShuffleFinished)]):
        earlier.append((await bench.next_while_online())[1])
    shuffle = ready[0].shuffle
    bench.order(r.Release(shuffle, (PACKET_CARDS,)))
    say("Take the packet, and keep it face down and in order.")
    cards: ReadCards | None = None
    while True:
        match (await bench.next_while_online())[1]:
            case r.PacketTaken() as packet if packet.shuffle == shuffle and cards is None:
                cards = packet.cards
                bench.order(r.Unload(shuffle))
                say("Take the rest of the deck out.")
            case r.StubUnloaded() as stub if stub.shuffle == shuffle and cards is not None:
                return cards
            case r.Alarm(kind, text):
                say(f"  The shuffler reports: {text or kind}")


async def draw_packet(bench: Bench, say: Say) -> ReadCards:
    await bench.connect()
    say(f"Draw {PACKET_CARDS} cards from the shoe into a pile, face down.")
    cards: list[str | None] = []
    while len(cards) < PACKET_CARDS:
        if isinstance(reading := (await bench.next_while_online())[1], r.CardDrawn):
            cards.append(reading.card)
    return cards


def fault_in(reported: ReadCards, bottom: str, top: str) -> str:
    """Empty if the device and the person agree."""
    if len(reported) != PACKET_CARDS or None in reported:
        return f"It did not read {PACKET_CARDS} cards. Clean its reader and try another deck."
    ends = (reported[0], reported[-1])
    if ends == (bottom, top):
        return ""
    if ends == (top, bottom):
        return (
            "It reports packets upside down, so the sixth card would be judged wrongly. "
            "Do not open the table until its driver or gateway lists the bottom card first."
        )
    return "It reported other cards. Check the cards that you typed, its reader and its card map."

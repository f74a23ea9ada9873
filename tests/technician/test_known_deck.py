import asyncio

import pytest

from upcard.technician.bench import running
from upcard.technician.known_deck import draw_packet, fault_in
from upcard_drivers.shoe.beetek import BeetekSettings
from upcard_sim.devices.beetek import Shoe
from upcard_sim.wire.virtual import VirtualPorts

PILE = ["As", "2s", "3s", "4s", "5s"]


async def test_the_first_card_out_of_a_shoe_is_the_bottom_of_the_pile():
    ports, shoe = VirtualPorts(), Shoe()
    cable = await ports.serial("shoe", shoe, baud=9600)
    for delay_s, card in enumerate(PILE, start=1):
        asyncio.get_running_loop().call_later(delay_s, shoe.draw, card)
    driver = BeetekSettings(driver="beetek", **cable.settings).build(ports)
    async with running({"shoe": driver}) as bench:
        assert fault_in(await draw_packet(bench, print), bottom="As", top="5s") == ""


@pytest.mark.parametrize(
    ("reported", "words"),
    [
        (PILE[::-1], "upside down"),
        (["Kd", *PILE[1:]], "other cards"),
        (["As", None, *PILE[2:]], "did not read 5 cards"),
        (["As", "5s"], "did not read 5 cards"),
    ],
)
def test_a_source_that_disagrees_with_the_real_cards_fails(reported, words):
    assert words in fault_in(reported, bottom="As", top="5s")

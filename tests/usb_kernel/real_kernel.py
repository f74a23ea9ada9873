"""`make test-usb`. This file is not named as a test, so that `make test` does not collect it."""

import os
from pathlib import Path

from tests.usb_kernel.machine import booted

ONLINE = {"reading": "Online", "identity": "0627:0001 QEMU USB Keyboard PAD-1", "owner": "usbfs"}


def test_a_keyboard_is_claimed_read_unplugged_found_again_and_given_back():
    guest = Path(__file__).with_name("guest.py")
    with booted(Path(os.environ["UPCARD_TEST_KERNEL"]), guest) as machine:
        assert "is not connected" in machine.heard()["why"]

        machine.plug()
        assert machine.heard() == ONLINE
        machine.press("kp_add", "kp_7", "kp_7", "kp_enter")
        assert [machine.heard()["key"] for _ in range(4)] == ["lock", "7", "7", "enter"]

        machine.unplug()
        assert "is not connected" in machine.heard()["why"]
        machine.plug()
        assert machine.heard() == ONLINE
        machine.press("kp_subtract", "kp_multiply")
        assert [machine.heard()["key"] for _ in range(2)] == ["reveal", "void"]
        assert machine.heard() == {"owner": "usbhid"}

        assert machine.heard() == ONLINE
        machine.press("2", "1", "0", "0", "ret", "shift+b", "x", "minus", "9", "ret")
        assert machine.heard() == {"reading": "CardScanned", "card": "Th"}
        assert machine.heard() == {"reading": "CodeScanned", "code": "Bx-9"}
        assert machine.heard() == {"owner": "usbhid"}

        [listed] = machine.heard()["listed"]
        assert listed == {
            "vendor": "0627",
            "product": "0001",
            "serial_number": "PAD-1",
            "usb_port": "1-1",
            "name": "QEMU QEMU USB Keyboard",
        }

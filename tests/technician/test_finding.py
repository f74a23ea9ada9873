import pytest

from upcard.technician import finding
from upcard.technician.attached import SerialPort, UsbDevice
from upcard_drivers.registry import settings_model

SHUFFLER = settings_model("shuffler-link")(driver="shuffler-link", port="/dev/none")
KEYPAD = settings_model("hid-keypad")(driver="hid-keypad", vendor=1, product=1)
PORT = SerialPort("/dev/ttyUSB0", "CH340", "by-id/ch340", "by-path/1")
ITS_TWIN = SerialPort("/dev/ttyUSB1", "CH340", "", "by-path/2")
ADAPTER = UsbDevice("1a86", "7523", "", "1-1", "CH340")
PAD, OTHER_PAD = (UsbDevice("05a4", "9840", "", socket, "Pad") for socket in ("1-3", "1-4"))


def found(monkeypatch, device, gone, left):
    monkeypatch.setattr(finding, "attached", lambda: set(left))
    return {key: it for key, it in finding.address(device, "", {*gone, *left}).items() if it}


@pytest.mark.parametrize(
    ("device", "gone", "left", "keys"),
    [
        (SHUFFLER, [PORT, ADAPTER], [PAD], {"port": "by-id/ch340"}),
        (SHUFFLER, [PORT, ADAPTER], [ITS_TWIN], {"port": "by-path/1"}),
        (SHUFFLER, [PAD], [PORT], {"vendor": "05a4", "product": "9840"}),
        (KEYPAD, [PAD], [OTHER_PAD], {"vendor": "05a4", "product": "9840", "usb_port": "1-3"}),
    ],
)
def test_a_device_is_named_so_that_no_other_is_taken_for_it(monkeypatch, device, gone, left, keys):
    assert found(monkeypatch, device, gone, left) == keys


@pytest.mark.parametrize(("gone", "said"), [([], "No such"), ([PAD, OTHER_PAD], "Several")])
def test_none_or_several_is_not_guessed_at(monkeypatch, gone, said):
    with pytest.raises(ValueError, match=said):
        found(monkeypatch, KEYPAD, gone, [PORT])

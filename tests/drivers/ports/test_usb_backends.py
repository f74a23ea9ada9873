"""These fail if the private parts of pyusb that Upcard uses have moved."""

import ctypes
from unittest.mock import Mock

import pytest
from usb.backend import libusb1

from upcard_drivers.ports.usb_backends import usb_backend


def test_libusb_is_given_a_new_context_for_each_search():
    if libusb1.get_backend() is None:
        pytest.skip("libusb is not installed")
    with usb_backend() as first, usb_backend() as second:
        assert len({each.ctx.value for each in (first, second, libusb1.get_backend())}) == 3


def test_a_context_is_closed_with_its_block_and_after_its_devices(monkeypatch):
    def list_one_device(context, devices):
        devices._obj.contents = ctypes.c_void_p(7)
        return 1

    libusb = Mock(**{"libusb_init.return_value": 0})
    libusb.libusb_get_device_list.side_effect = list_one_device
    monkeypatch.setattr(libusb1, "_lib", libusb)
    monkeypatch.setattr(libusb1, "get_backend", lambda: Mock(lib=libusb))

    with usb_backend() as backend:
        backend.ctx.value = 1  # As libusb_init would have.
        devices = backend.enumerate_devices()
        libusb.reset_mock()

    assert len(devices) == 1
    assert [call[0] for call in libusb.mock_calls] == ["libusb_unref_device", "libusb_exit"]

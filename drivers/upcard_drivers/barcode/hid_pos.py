"""A barcode scanner in USB HID POS mode (usage page 0x8C)."""

import math
from typing import Self

from pydantic import Field, model_validator

from upcard_drivers.barcode.codes import BarcodeSettings, CodeReader
from upcard_drivers.device import Driver
from upcard_drivers.links import Link, LinkDriver, Ports, UsbSettings
from upcard_drivers.readings import now_ms

MAX_CODE_BYTES = 256
# Bounds the wait for a report that "more follows" has promised.
CONTINUATION_MS = 250


class BarcodeHidPosSettings(BarcodeSettings, UsbSettings):
    """A USB barcode scanner in HID POS mode. Offsets count from 0, for models that shift them."""

    report_id: int = Field(2, ge=0, le=255, description="The first byte of a scan's report.")
    report_bytes: int = Field(64, ge=8, le=1024, description="The size of a report.")
    length_offset: int = Field(1, ge=1, description="Where the length of the data is.")
    data_offset: int = Field(5, ge=2, description="Where the data begins.")
    more_offset: int = Field(63, ge=3, description='The byte whose bit 0 is "more follows".')

    @model_validator(mode="after")
    def _offsets_fit(self) -> Self:
        if not self.length_offset < self.data_offset < self.more_offset < self.report_bytes:
            raise ValueError(
                "length_offset, data_offset, more_offset and report_bytes must rise in that "
                "order. Take them from the scanner's manual."
            )
        return self

    def transfer_bytes(self) -> int:
        return self.report_bytes

    def build(self, ports: Ports) -> Driver:
        return BarcodeHidPos(self, ports)


class PosReports:
    """Joins reports into scans. A scan is its text, or None if it arrived damaged."""

    def __init__(self, settings: BarcodeHidPosSettings) -> None:
        self._layout = settings
        self._data = b""
        self._damaged = False
        self.deadline_ms = math.inf

    def feed(self, report: bytes, at_ms: int) -> list[str | None]:
        scans = self.expire(at_ms)
        layout = self._layout
        if len(report) != layout.report_bytes or report[0] != layout.report_id:
            return scans
        end = layout.data_offset + report[layout.length_offset]
        self._data += report[layout.data_offset : end]
        if end > layout.more_offset or len(self._data) > MAX_CODE_BYTES:
            self._data, self._damaged = b"", True
        if report[layout.more_offset] & 1:
            self.deadline_ms = at_ms + CONTINUATION_MS
            return scans
        return [*scans, self._finish()]

    def expire(self, at_ms: int) -> list[str | None]:
        if at_ms < self.deadline_ms:
            return []
        self._damaged = True
        return [self._finish()]

    def _finish(self) -> str | None:
        text = None if self._damaged else self._data.decode("latin-1")
        self._data, self._damaged, self.deadline_ms = b"", False, math.inf
        return text


class BarcodeHidPos(LinkDriver):
    def __init__(self, settings: BarcodeHidPosSettings, ports: Ports) -> None:
        super().__init__(settings, ports)
        self._settings = settings
        self._codes = CodeReader(settings)

    async def converse(self, link: Link) -> None:
        await self.online(link.identity)
        reports = PosReports(self._settings)
        while True:
            report = await link.read((reports.deadline_ms - now_ms()) / 1000)
            at_ms = link.heard_ms if report else now_ms()
            for scan in reports.feed(report, at_ms):
                codes = self._codes
                for reading in codes.unreadable(at_ms) if scan is None else codes.read(scan, at_ms):
                    await self.report(reading)

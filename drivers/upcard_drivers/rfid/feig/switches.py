"""The two ways to pick an antenna: a reader's own outputs, or a multiplexer on its one cable.

The simulator shares these assumptions, which no available page of the manuals confirmed:

- The bytes BF 02 0020 021F pass a request to the multiplexer. They are worked out from section 8.6
  of the reader's manual and section 2.2.3 of the multiplexer's, without the latter's appendix C.
- A multiplexer leaves the factory at address 1.
- Any reader picks its outputs by the number after command 6A, and refuses one with status 11, 80,
  81 or 82.
"""

from typing import Protocol

from upcard_drivers.rfid.feig import frames

MULTIPLEXER_OUTPUTS = 8

# A multiplexer listens on the antenna's cable as a tag would, so the reader passes it an ISO 15693
# request. Mode 2 waits up to 20 ms for the answer, which is 32 bits long: flags, status and a CRC.
# The last two bytes are the standard's 320 µs before an answer, for readers that ask for it.
_PASS_ON = bytes.fromhex("02 0020 021F")
_SELECT_CHANNEL = bytes.fromhex("02 DD FE")
_SECOND_INPUT_UNUSED = 0


class Switch(Protocol):
    command: int

    def selection(self, antenna: int) -> bytes: ...

    def has_switched(self, reply: frames.ReaderReply) -> bool: ...

    def refusal(self, antenna: int, reply: frames.ReaderReply) -> str | None:
        """What the reader does and the remedy, if this failure is not the antenna's own."""


class ReaderOutputs:
    command = frames.RF_OUTPUT

    def selection(self, antenna: int) -> bytes:
        return bytes([antenna])

    def has_switched(self, reply: frames.ReaderReply) -> bool:
        return reply.status == frames.OK

    def refusal(self, antenna: int, reply: frames.ReaderReply) -> str | None:
        if reply.status not in frames.REFUSALS:
            return None
        return (
            f"has no output for antenna {antenna} (status {reply.status:02X}). "
            'If the antennas are on a multiplexer, set antenna_switch = "multiplexer".'
        )


class Multiplexer:
    command = frames.TRANSPARENT

    def __init__(self, address: int) -> None:
        self._address = address

    def selection(self, antenna: int) -> bytes:
        return _PASS_ON + _SELECT_CHANNEL + bytes([self._address, antenna, _SECOND_INPUT_UNUSED])

    def has_switched(self, reply: frames.ReaderReply) -> bool:
        return reply.status == frames.OK and reply.data[:2] == bytes([0, frames.OK])

    def refusal(self, antenna: int, reply: frames.ReaderReply) -> str | None:
        if reply.status in frames.REFUSALS:
            return (
                f"will not pass a command to a multiplexer (status {reply.status:02X}). "
                'Turn its scan mode off, or if it has no multiplexer set antenna_switch = "reader".'
            )
        if reply.status == frames.NO_TAG:
            return (
                f"finds no multiplexer at address {self._address}. Check the multiplexer's power, "
                "its cable to input 1, and multiplexer_address."
            )
        if reply.status == frames.OK and reply.data[1:2]:
            return (
                f"has a multiplexer that refuses output {antenna} (status {reply.data[1]:02X}). "
                "Check the numbers in `antennas`."
            )
        return None

"""What a scanned code means."""

from upcard_drivers.barcode.codes import CodeReader
from upcard_drivers.barcode.serial import BarcodeSerialSettings
from upcard_drivers.readings import CardScanned, CodeScanned


def code_reader(**keys):
    return CodeReader(BarcodeSerialSettings(driver="barcode-serial", port="port", **keys))


def test_a_card_left_under_the_scanner_is_one_scan():
    reader = code_reader()
    readings = [each for at_ms in range(0, 5000, 200) for each in reader.read("1010", at_ms)]
    assert readings == [CardScanned("As")]


def test_a_badge_reader_never_reads_a_card():
    assert code_reader(use="badges").read("1010", 0) == [CodeScanned("1010")]


def test_a_map_that_lost_every_leading_zero_says_so_at_the_first_scan(tmp_path):
    (tmp_path / "map.csv").write_text("code,card\n101,As\n102,2s\n")
    [alarm] = code_reader(card_map=tmp_path / "map.csv").read("0101", 0)
    assert "lost its leading zeros" in alarm.text
    assert "101" not in alarm.text

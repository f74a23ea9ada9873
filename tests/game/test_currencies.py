import pytest

from upcard.game.currencies import format_in, restated


@pytest.mark.parametrize(
    ("cents", "currency", "written"),
    [
        (123_400, "USD", "1,234.00"),
        (123_400, "JPY", "1,234"),
        (-100_000, "KRW", "-1,000"),
        (0, "JPY", "0"),
        (2_250, "JPY", "22.50"),
        (2_250, "KWD", "22.500"),
    ],
)
def test_an_amount_has_its_currencys_decimals_and_loses_nothing(cents, currency, written):
    assert format_in(cents, currency) == written


def test_only_the_amounts_in_stored_words_are_restated():
    words = "22.25% and 0.125% of 1,000.00, or 300 for 1, leaves -5.00."

    assert restated(words, "JPY") == "22.25% and 0.125% of 1,000, or 300 for 1, leaves -5."


@pytest.mark.parametrize("currency", ["USD", "JPY", "KWD"])
@pytest.mark.parametrize(
    "words", ["process 7 on 10.00.3.41", "since 01.12.2026", "Lucky 007.00", "Mega 1000.00"]
)
def test_a_host_a_date_or_a_title_is_not_taken_for_an_amount(words, currency):
    assert restated(words, currency) == words

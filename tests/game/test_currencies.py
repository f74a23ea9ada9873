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

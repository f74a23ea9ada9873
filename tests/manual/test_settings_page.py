"""The manual's page of settings says what the models say."""

from tests.manual.settings_page import PAGE, own_rows, rewritten, sections, tabled
from upcard.pool.settings import file as pool
from upcard.table.settings import file as table
from upcard_drivers.registry import SHIPPED

TEXT = PAGE.read_text(encoding="utf-8")


def test_every_key_has_a_description():
    fields = ((model, *each) for model in sections() for each in model.model_fields.items())

    assert [f"{model.__name__}.{key}" for model, key, it in fields if not it.description] == []


def test_every_key_is_in_a_table():
    shown = tabled(TEXT).values()
    missing = [model.__name__ for model in sections() - set(shown) if own_rows(model, shown)]

    assert missing == [], "Add the lines <!-- keys: MODEL --> and <!-- end -->, then: make manual"


def test_every_section_and_driver_is_named():
    names = [*(f"`[{name}" for name in (*table.SECTIONS, *pool.SECTIONS)), *SHIPPED]

    assert [name for name in names if name not in TEXT] == []


def test_the_tables_are_what_the_models_give():
    assert rewritten(TEXT) == TEXT, "Write them again: make manual"

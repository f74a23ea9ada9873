import pytest

from tests.pool.floor import write_pool
from upcard.pool.settings.file import load_pool
from upcard.pool.settings.template import pool_toml
from upcard_config.errors import UserError


def test_the_template_gives_the_example_terms(tmp_path):
    settings = load_pool(write_pool(tmp_path))
    terms = settings.terms

    assert (terms.seed, terms.rate_ppm, terms.reserve_ppm) == (1_000_000, 200_000, 30_000)
    assert terms.shares == {"royal_flush": 100, "straight_flush": 10}
    assert settings.ledger_path == tmp_path / "data" / "floor.ledger.sqlite"


def test_a_name_stays_text_in_the_template(tmp_path):
    name = 'The "Big" One \\ № 1'
    (tmp_path / "pool.toml").write_text(pool_toml(name=name))

    assert load_pool(tmp_path / "pool.toml").name == name


def test_a_file_as_people_save_it_gives_the_same_terms(tmp_path):
    clean = load_pool(write_pool(tmp_path))
    path = write_pool(tmp_path, seed='"10,000"', rate="20", reserve_rate='" 3.0 %"', envy='"TRAY"')
    text = path.read_text().replace("[meter]", "[Meter]").replace("\n", "\r\n")
    path.write_bytes(text.replace('"four-card-poker"', '"Four Card Poker"').encode("utf-8-sig"))

    assert load_pool(path) == clean


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"rate": "0.2"}, 'a percentage or a fraction. Write "0.2%" or "20%"'),
        ({"rate": '"20,5%"'}, "meter.rate: it is not a percentage"),
        ({"rate": "-5"}, "meter.rate: it is not a percentage"),
        ({"rate": '"98%"'}, "meter.reserve_rate: with rate, it is more than the whole stake"),
        ({"cap": "500"}, "meter.cap: it is below the seed"),
        ({"game": '"four-card"'}, "Did you mean four-card-poker?"),
        ({"host": '"10.0.0.5"'}, "tls"),
    ],
)  # fmt: skip
def test_a_mistake_is_named_with_its_line(tmp_path, values, words):
    with pytest.raises(UserError, match=r"pool\.toml:\d+: ") as error:
        load_pool(write_pool(tmp_path, **values))

    assert words in str(error.value)


def test_a_tables_file_is_told_apart(tmp_path):
    (tmp_path / "table.toml").write_text('[table]\nid = "t1"\n')

    with pytest.raises(UserError, match="these are a table's settings"):
        load_pool(tmp_path / "table.toml")

import pytest

from upcard_config.editing import edited
from upcard_config.problems import SettingsError

CHANGES = {"mqtt": {"port": 2, "tls": None}, "inputs": {"seat1.ante": "1:2"}}


def test_comments_spellings_and_amounts_stay_as_they_were():
    text = "seed = 0.10\n[MQTT]  # Ours\nPort = 1  # Why\ntls = true\n[inputs]\nseat1.ante = 0\n"

    assert edited(text, "t.toml", CHANGES) == (
        'seed = 0.10\n[MQTT]  # Ours\nPort = 2  # Why\n[inputs]\nseat1.ante = "1:2"\n'
    )


def test_a_file_that_is_toml_only_once_mended_keeps_its_meaning():
    assert edited("seed = 0.10\n[mqtt]\nhost = 'here'\ntls = True\n", "t.toml", CHANGES) == (
        'seed = 0.10\n\n[mqtt]\nhost = "here"\nport = 2\n\n[inputs]\n"seat1.ante" = "1:2"\n'
    )


def test_a_line_that_cannot_be_read_is_named_and_not_dropped():
    with pytest.raises(SettingsError, match=r"t\.toml:2"):
        edited("[mqtt]\nhost = here\n", "t.toml", CHANGES)


def test_a_new_key_stays_in_its_section_when_the_next_is_uncommented():
    below = '\n# The pool.\n# [progressive]\n# pool = "floor"\n\n# Limits.\n[limits]\n'

    text = edited(f"[mqtt]\nport = 1883\n{below}", "", {"mqtt": {"username": "a", "tls": True}})

    assert text == f'[mqtt]\nport = 1883\nusername = "a"\ntls = true\n{below}'

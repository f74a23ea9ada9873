import pytest

from upcard.office_link import typed_office_url


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("Office.example", "https://office.example:8443"),
        ("office.example:", "https://office.example:8443"),
        ("office.example:9000/", "https://office.example:9000"),
        ("[fd00::]", "https://[fd00::]:8443"),
        ("https://office.example", "https://office.example"),
    ],
)
def test_the_offices_name_alone_will_do(typed, url):
    assert typed_office_url(typed) == url

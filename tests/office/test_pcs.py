"""A PC is known by a credential that can be replaced or revoked."""

from upcard.contract.office import CHECK_IN, CheckIn
from upcard.office import pcs
from upcard.office.store.acts import acts_between

SAID = CheckIn(software="0.1.0", clock_ms=5, backlog=3)


def test_a_pc_is_heard_until_it_is_revoked(either_office):
    office = either_office
    credential = office.admit("table", "table-1")
    assert office.post(CHECK_IN, credential, SAID)[0] == 200

    with office.database.writing() as connection:
        assert pcs.revoke(connection, pcs.Pc("table", "table-1"), "Manager 1 (301)")
    status, answer = office.post(CHECK_IN, credential, SAID)

    assert (status, answer["code"]) == (401, "not-admitted")
    with office.database.reading() as connection:
        (known,) = pcs.known(connection)
        assert (known.revoked, known.said, known.address) == (True, SAID, "127.0.0.1")
        assert [act.words for act in acts_between(connection, 0, 2**62)] == [
            "A PC for table table-1 joins the floor.",
            "The credential of table table-1 is revoked.",
        ]


def test_a_replacement_shuts_out_the_pc_before_it(office):
    old, new = office.admit("table", "table-1"), office.admit("table", "table-1")

    assert [office.post(CHECK_IN, each, SAID)[0] for each in (old, new, "x")] == [401, 200, 401]

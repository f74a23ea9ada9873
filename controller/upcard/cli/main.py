import click

from upcard.cli.lazy import LazyGroup

SUMMARIES = {
    "init": "Write commented settings for a table, a pool, a display or an office.",
    "install": "Set up and start this PC's services.",
    "join": "Make this PC a table, a pool or a display of an office.",
    "code": "Give a one-time code with which a PC joins the office.",
    "check": "Check settings, and show the house edges and what the rig can catch.",
    "run": "Run a table's controller.",
    "pool": "Run a progressive pool.",
    "meter": "Show or adjust a pool's meter.",
    "display": "Serve the sign, meter, dealer and pit pages.",
    "office": "Run a floor's office: staff, games, limits and every closed round.",
    "courier": "Keep a PC in touch with its office.",
    "staff": "Manage who can sign in.",
    "broker": "Write Mosquitto settings, bridges and ACLs for a floor.",
    "drivers": "List the device drivers.",
    "probe": "List attached devices, or try each device of a table.",
    "commission": "Walk-test a table's wiring and its shuffler.",
    "enrol": "Build a map of barcodes or tags to cards or chips.",
    "settle": "Settle rounds from a file.",
    "odds": "Print a game's exact odds sheet.",
    "rounds": "List and filter recorded rounds.",
    "hands": "List each seat's hand, stakes, decision and results.",
    "sessions": "List players' sessions, and what each was worth.",
    "show": "Tell one round in words.",
    "export": "Write one round as a dispute file.",
    "verify": "Check journals, ledgers and dispute files for tampering.",
    "report": "Report on a gaming day.",
    "leads": "Find seats, staff, decks and shufflers that surveillance should look at.",
    "trial": "Say whether a table on trial can go live, and with what settings.",
    "digest": "Print the digests of the code, rules and settings.",
    "backup": "Copy a journal or ledger while it is in use.",
    "restore": "Put a backup in place on a new PC.",
    "recover": "Bring a pool's ledger up to date from its tables' journals.",
    "move": "Move a pool's ledger between SQLite and PostgreSQL.",
    "archive": "Move old records out of a journal or a ledger.",
}


@click.group(cls=LazyGroup, package="upcard.cli", summaries=SUMMARIES)
@click.version_option(package_name="upcard")
def main() -> None:
    """Run, check and audit Four Card Poker and Crazy 4 Poker tables."""

import json
from collections.abc import Iterator
from dataclasses import asdict

import click

from upcard_sim.campaigns.leads import run
from upcard_sim.campaigns.leads.report import ONE_IN, Caught, Figures, figures
from upcard_sim.cli.workers import deal_shares

_SESSIONS = click.IntRange(0, 100_000)


@click.command()
@click.option("--seed", type=int, default=1, show_default=True, help="One seed gives one result.")
@click.option(
    "--days",
    type=click.IntRange(0, 1000),
    default=1,
    show_default=True,
    help=f"Honest days of {run.TABLES} tables.",
)
@click.option("--lucky", type=_SESSIONS, default=20, show_default=True, help="Lucky sessions.")
@click.option(
    "--whole",
    type=_SESSIONS,
    default=100,
    show_default=True,
    help="Sessions of a cheat who always knows the whole hand.",
)
@click.option(
    "--partly", type=_SESSIONS, default=5, show_default=True, help="Sessions of each lesser cheat."
)
@click.option("--jobs", type=click.IntRange(1, 256), help="Processes to work in, if not all cores.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def command(
    *, seed: int, days: int, lucky: int, whole: int, partly: int, jobs: int | None, as_json: bool
) -> None:
    """Measure how often honest play gives a lead, and how soon a cheat does.

    Each count is for each of the two games. Rounds go straight to the code of `upcard leads`,
    with no controller or journal between. The people's habits are assumed.
    """
    counts: dict[run.Trial, int] = {"day": days, "partly": partly, "lucky": lucky, "whole": whole}
    shares = [
        run.Share(trial, game, f"{seed}/{game}/{trial}/{number}")
        for trial, count in counts.items()
        for game in run.GAMES
        for number in range(count)
    ]
    if not shares:
        raise click.UsageError("Every count is 0, so there is nothing to measure.")
    outcomes = deal_shares(run.work, shares, rounds=len(shares), jobs=jobs)
    found = {game: figures([x for x in outcomes if x.share.game == game]) for game in run.GAMES}
    if as_json:
        click.echo(json.dumps({"seed": seed, **{game: asdict(found[game]) for game in found}}))
    else:
        click.echo("\n\n".join("\n".join(_lines(game, seed, found[game])) for game in found))


def _lines(game: str, seed: int, found: Figures) -> Iterator[str]:
    yield f"{game}, seed {seed}"
    yield f"Honest days with any lead: {found.days_with_a_lead:,} of {found.days:,}"
    yield f"\n{'Honest':<24}{'Sessions':>9}{'Hands':>11}{'Longest':>9}  Reached 1 in {ONE_IN:,}"
    for sort, each in found.honest.items():
        yield f"{sort:<24}{each.sessions:>9,}{each.hands:>11,}{each.longest:>9,}  {each.flagged:,}"
    yield f"\n{'Cheat':<24}{'Sessions':>9}{'Rounds':>8}  Among  Flagged  Half by   95% by"
    for sort, cheats in found.cheats.items():
        start = f"{sort:<24}{cheats.sessions:>9,}{cheats.rounds:>8,}"
        for crowd, caught in cheats.among.items():
            yield f"{start}{run.CROWDS[crowd]:>7,}{_caught(caught, cheats.sessions)}"
            start = " " * len(start)


def _caught(caught: Caught, of: int) -> str:
    rounds = (f"{by:,}" if by else "later" for by in (caught.half_by_round, caught.most_by_round))
    return f"{caught.flagged / of:>9.1%}" + "".join(f"{each:>9}" for each in rounds)

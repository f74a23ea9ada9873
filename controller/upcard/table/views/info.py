"""The sign's fixed part, drawn from the rules in force."""

from upcard.contract.views import BetInfo, PayLine, TableInfo
from upcard.round.rules import Rules
from upcard.table.settings.file import TableSettings


def table_info(settings: TableSettings, rules: Rules) -> TableInfo:
    game = rules.game
    offered = {"play"}.union(*rules.bet_spots.values())
    if rules.pool is None:
        offered.discard("progressive")
    names = [bet for bet in game.bets if bet in offered]
    if game.paytable("ante_bonus"):
        names.insert(names.index("play") + 1, "ante_bonus")
    if "progressive" in offered and game.paytable("envy"):
        names.append("envy")
    return TableInfo(
        table=settings.id,
        name=settings.name,
        game=game.name,
        title=game.title,
        seats=rules.rig.seats,
        currency=settings.currency,
        locale=settings.locale,
        simulated=settings.simulated,
        observe_only=rules.procedure.observe_only,
        pool=rules.pool,
        bets=tuple(_bet(rules, name) for name in names),
        notes=game.notes(),
    )


def _bet(rules: Rules, name: str) -> BetInfo:
    game, limit = rules.game, rules.limits.get(name)
    minimum, maximum = (limit.minimum, limit.maximum) if limit else (None, None)
    if name == "progressive" and game.progressive:
        minimum = maximum = game.progressive.stake
    return BetInfo(
        name=name,
        title=game.bet_title(name),
        minimum=minimum,
        maximum=maximum,
        lines=tuple(PayLine(title=title, pays=pays) for title, pays in game.paytable(name)),
    )

"""The log: enough to diagnose a fault, and only the fields named here."""

import structlog

from upcard.round.events import changes, losses, play, progressive, sensing, table
from upcard.round.events.base import Event

_FIELDS: dict[type[Event], tuple[str, ...]] = {
    table.Started: ("boot", "version", "simulated", "blind_ms"),
    table.TableOpened: (),
    table.TableClosed: (),
    table.DealerChanged: (),
    table.SpotSet: ("spot", "closed"),
    table.ByHandSet: ("on",),
    changes.LimitsAdopted: (),
    changes.DealerDismissed: (),
    table.PressRefused: ("code", "message"),
    table.CommandRefused: ("code", "source", "unrecorded"),
    table.Ruled: ("code", "ruling"),
    losses.HistoryLost: ("found",),
    losses.LossAccepted: (),
    sensing.DeviceChanged: ("name", "online", "why", "identity"),
    play.Locked: ("id",),
    play.Voided: (),
    play.RoundClosed: (),
    progressive.PoolChanged: ("trouble",),
    progressive.PrizePaid: ("prize", "cents"),
    progressive.PrizeRejected: ("prize",),
}

_log = structlog.get_logger()


def log_event(table_id: str, number: int, event: Event) -> None:
    if isinstance(event, table.Deviated):
        raised = event.deviation
        write = _log.info if raised.level == "note" else _log.warning
        write(raised.code, table=table_id, round=number, message=raised.message)
    elif isinstance(event, progressive.PrizeOpened) and (won := event.prize).by_chip:
        what = {"seat": won.seat, "title": won.level, "cents": won.cents}
        _log.info("must-hit-by", table=table_id, round=won.round, **what)
    elif isinstance(event, changes.EditionDeclined) and event.declined:
        _log.warning(event.kind, table=table_id, round=number, why=str(event.declined))
    elif isinstance(event, changes.SetupAdopted) and event.setup.edition:
        _log.info("edition-adopted", table=table_id, round=number, edition=event.setup.edition)
    elif (fields := _FIELDS.get(type(event))) is not None:
        values = {name: getattr(event, name) for name in fields}
        _log.info(event.kind, table=table_id, round=number, **values)

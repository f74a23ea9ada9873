"""The search for leads in the office's copies, as a job for a desk."""

from typing import NamedTuple

from upcard.audit.leads.search import Findings
from upcard.audit.leads.study import cautions, study
from upcard.audit.output.terminal import progress_bar
from upcard.office.copies.shelving import office_shelf
from upcard.office.reports.making import Asked
from upcard.office.settings import OfficeSettings
from upcard.office.store.database import Database


class Searched(NamedTuple):
    findings: Findings
    cautions: list[str]


def search(settings: OfficeSettings, asked: Asked) -> Searched:
    period = asked.calendar.days(*asked.days)
    with Database(settings) as database, office_shelf(settings, database) as shelf:
        histories = shelf.tables(asked.table)
        return Searched(study(histories, period, progress_bar), [*cautions(histories, period)])

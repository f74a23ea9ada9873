"""One of the demo's tables at work, whatever a person changes meanwhile."""

import asyncio
import itertools
from collections.abc import Iterator

from upcard.contract.office import Edition
from upcard.failures import first_of
from upcard.game.bets import Bet
from upcard.journal.reader import JournalReader
from upcard.office_link import read_edition
from upcard.round.events.progressive import Answered, Requested
from upcard.staff.file import read_staff
from upcard.table.settings.file import load_table
from upcard_config.errors import UserError
from upcard_sim.demo.narration import Teller
from upcard_sim.demo.programme import Staged
from upcard_sim.plans import RoundPlan
from upcard_sim.rig.staff import WHO_CAN_WORK
from upcard_sim.table import Table
from upcard_sim.truth.catches import caught

_LOOK_S, _LOOKS_FOR_AN_ANSWER = 0.25, 40


class Dealing:
    def __init__(self, table: Table, teller: Teller, *, quick: bool, reading_s: float) -> None:
        self._table, self._teller = table, teller
        self._quick, self._reading_s = quick, reading_s
        self._learnt, self._rules_changed = table.settings.edition, False

    async def run(self, programme: Iterator[Staged], rounds: int | None) -> None:
        """Raises `UserError` if a result is wrong, or the table cannot go on."""
        try:
            async with asyncio.TaskGroup() as tasks:
                following = tasks.create_task(self._follow_changes())
                for plan, aside in itertools.islice(programme, rounds):
                    await self._play(plan, aside)
                await self._until_the_pool_has_answered()
                following.cancel()
        except ExceptionGroup as failures:
            raise first_of(failures) from None

    async def _play(self, plan: RoundPlan, aside: str) -> None:
        table, teller = self._table, self._teller
        teller.begin_round(table.terminal.state.round.number, aside)
        plan.quick, self._rules_changed = self._quick, False
        self._keep_to_the_limits(plan)
        round_ = await table.play(plan)
        await teller.catch_up(round_.number or 0)
        if plan.mistake and not caught(round_):
            teller.say("Missed", "The table did not find the staged mistake.", "yellow")
        elif self._rules_changed:
            teller.say("Office", "The game changed about then, so that round is not checked.")
        elif wrong := table.differences(round_):
            raise UserError(f"Round {round_.number} is not as on the felt: {'; '.join(wrong)}.")
        await asyncio.sleep(self._reading_s)

    async def _until_the_pool_has_answered(self) -> None:
        """It hears of a void or a fixed prize just after the round. Answers come in order."""
        with JournalReader(self._table.settings.journal_path) as journal:
            if (last := journal.last_of(Requested.kind)) is None:
                return
            asked = Requested.model_validate_json(last.body).request.id
            for _ in range(_LOOKS_FOR_AN_ANSWER):
                answers = journal.records(last.seq, kinds=[Answered.kind])
                if any(Answered.model_validate_json(r.body).answer.id == asked for r in answers):
                    return
                await asyncio.sleep(_LOOK_S)

    async def _follow_changes(self) -> None:
        """Staff are relieved at once. Rules and limits are learnt between rounds."""
        table = self._table
        link, known = table.settings.office, table.settings.edition
        while True:
            await asyncio.sleep(_LOOK_S)
            latest = read_edition(link.folder) if link else None
            if latest and known and latest.number != known.number:
                self._tell(latest, since=known.number)
                self._relieve()
                known = latest
            if table.terminal.state.phase in ("closed", "betting"):
                if self._learnt != known:
                    self._learn_the_rules()
                    self._learnt = known
                self._keep_to_the_limits(table.round.plan)

    def _tell(self, edition: Edition, *, since: int) -> None:
        for version in edition.versions:
            if version.number > since:
                said = f"{version.by} changed {version.subject}, in version {version.number}."
                self._teller.say("Office", said, "magenta")

    def _learn_the_rules(self) -> None:
        table = self._table
        settings = load_table(table.settings.path)
        self._rules_changed |= settings.rules.game != table.settings.rules.game
        table.follow(settings)

    def _relieve(self) -> None:
        crew, staff = self._table.crew, read_staff(self._table.settings.staff_file)
        for role, member in crew.items():
            able = [each for each in (member, *WHO_CAN_WORK[role]) if each.employee.is_among(staff)]
            gone = f"{member.person.name} can no longer sign in"
            if not able:
                raise UserError(
                    f"{gone}, and no simulated {role} is left. A new run has them back."
                )
            if able[0] != member:
                crew[role] = able[0]
                self._teller.say("Office", f"{gone}. {able[0].person.name} takes over.", "magenta")

    def _keep_to_the_limits(self, plan: RoundPlan) -> None:
        table = self._table
        for bets in (seat.bets for seat in plan.seats.values()):
            for limit in table.terminal.state.limits:
                if limit.bet in bets:
                    bets[limit.bet] = max(limit.minimum, min(bets[limit.bet], limit.maximum))
            for bet in table.settings.rules.game.equal_to_ante:
                if bet in bets:
                    bets[bet] = bets[Bet.ANTE]

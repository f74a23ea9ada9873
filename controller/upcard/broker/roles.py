"""Who may read and write which topics. Whatever is not listed here is denied."""

from dataclasses import dataclass

from upcard.contract import topics

ANY = "+"


@dataclass(frozen=True, slots=True)
class User:
    """Ids hold no dot, so ROLE.ID is never ambiguous."""

    role: str
    id: str
    reads: tuple[str, ...]
    writes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.role}.{self.id}"


def controller(table: str, pool: str | None) -> User:
    presence = topics.table_presence(table)
    reads = [topics.command(table), presence, *_meter(pool)]
    writes = [*_public(table), *_for_dealer(table), topics.pit_state(table), presence]
    reads.append(topics.receipt(table))
    writes.append(topics.rating(table))
    if pool:
        reads.append(topics.pool_answer(pool, table))
        writes.append(topics.pool_request(pool, table))
    return User("table", table, tuple(reads), tuple(writes))


def bridge(table: str, pool: str | None) -> User:
    """On the floor, a table's broker may do exactly what that table may."""
    itself = controller(table, pool)
    return User("bridge", table, itself.reads, itself.writes)


def relay(table: str, pool: str | None) -> User:
    """On a table's broker, it stands for the floor."""
    itself = controller(table, pool)
    return User("relay", table, reads=itself.writes, writes=itself.reads)


def terminal(table: str, pool: str | None) -> User:
    """No display reads the command topic, because commands carry PINs and badges."""
    reads = (*_public(table), *_for_dealer(table), *_meter(pool))
    return User("terminal", table, reads, (topics.command(table),))


def sign(table: str, pool: str | None) -> User:
    return User("sign", table, (*_public(table), *_meter(pool)))


def pit_display(name: str) -> User:
    reads = (*_public(ANY), *_meter(ANY), *_for_dealer(ANY), topics.pit_state(ANY))
    return User("pit", name, reads, (topics.command(ANY),))


def public_display(name: str) -> User:
    return User("public", name, (*_public(ANY), *_meter(ANY)))


def management_system(name: str) -> User:
    return User("management", name, (topics.rating(ANY),), (topics.receipt(ANY),))


def pool_service(pool: str) -> User:
    presence = topics.pool_presence(pool)
    writes = (*_meter(pool), topics.pool_answer(pool, ANY), presence)
    reads = (topics.pool_request(pool, ANY), presence, topics.pool_status(pool))
    return User("pool", pool, reads, writes)


def _public(table: str) -> tuple[str, ...]:
    return topics.table_status(table), topics.table_info(table), topics.public_state(table)


def _for_dealer(table: str) -> tuple[str, ...]:
    return topics.dealer_state(table), topics.recall(table), topics.reply(table)


def _meter(pool: str | None) -> tuple[str, ...]:
    return (topics.pool_status(pool), topics.meter(pool)) if pool else ()

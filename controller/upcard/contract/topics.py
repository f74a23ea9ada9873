"""Topics are split by audience, so that a broker's ACLs can guard them. Pass "+" for any."""

ROOT = "upcard/v1"

# Table and pool ids become topic levels, file names and broker users.
ID_PATTERN = r"^[a-z0-9][a-z0-9_-]{0,31}$"


def table_status(table: str) -> str:
    return f"{ROOT}/public/table/{table}/status"


def table_info(table: str) -> str:
    return f"{ROOT}/public/table/{table}/info"


def public_state(table: str) -> str:
    return f"{ROOT}/public/table/{table}/state"


def dealer_state(table: str) -> str:
    return f"{ROOT}/dealer/{table}/state"


def recall(table: str) -> str:
    return f"{ROOT}/dealer/{table}/recall"


def command(table: str) -> str:
    return f"{ROOT}/dealer/{table}/command"


def reply(table: str) -> str:
    return f"{ROOT}/dealer/{table}/reply"


def pit_state(table: str) -> str:
    return f"{ROOT}/pit/{table}/state"


def rating(table: str) -> str:
    return f"{ROOT}/ratings/{table}/session"


def receipt(table: str) -> str:
    return f"{ROOT}/ratings/{table}/receipt"


def pool_status(pool: str) -> str:
    return f"{ROOT}/public/pool/{pool}/status"


def meter(pool: str) -> str:
    return f"{ROOT}/public/pool/{pool}/meter"


def table_presence(table: str) -> str:
    return f"{ROOT}/presence/table/{table}"


def pool_presence(pool: str) -> str:
    return f"{ROOT}/presence/pool/{pool}"


def pool_request(pool: str, table: str) -> str:
    return f"{ROOT}/pool/{pool}/request/{table}"


def pool_answer(pool: str, table: str) -> str:
    return f"{ROOT}/pool/{pool}/answer/{table}"

"""Where a log is kept."""

# A place in a chain: a record's number and its hash.
Head = tuple[int, bytes]

FIRST, LAST = -(2**63), 2**63 - 1

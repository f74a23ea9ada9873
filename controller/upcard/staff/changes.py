"""Adding, changing and removing people. No message here repeats a PIN or a badge."""

import re

from upcard.staff import hashing
from upcard.staff.file import ID_PATTERN, NAME_PATTERN, Member, Staff, StaffRole
from upcard_config.errors import UserError
from upcard_config.problems import printable
from upcard_drivers.barcode.matching import bare_code
from upcard_drivers.maps.files import suit_rank_codes

SHORTEST_BADGE = 4


class Unusable(UserError):
    """`field` is the id, name, role, pin or badge that has to be given again."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


def add(
    members: dict[str, Member],
    id: str,
    name: str,
    role: StaffRole,
    *,
    pin: str | None = None,
    badge: str | None = None,
    quick: bool = False,
) -> Member:
    """`quick` uses a hash that protects nothing, for simulations."""
    if taken := members.get(id.lower()):
        raise Unusable(
            "id",
            f"{printable(taken.name)} already has the id {taken.id}. Choose another, or change "
            "that person.",
        )
    members[id.lower()] = new = _with_secrets(_member(id, name, role), members, pin, badge, quick)
    return new


def change(
    members: dict[str, Member],
    id: str,
    *,
    name: str | None = None,
    role: StaffRole | None = None,
    pin: str | None = None,
    badge: str | None = None,
) -> Member:
    """None keeps what is there. An empty PIN or badge withdraws it."""
    old = find(members, id)
    renamed = _member(old.id, old.name if name is None else name, role or old.role)
    member = old.model_copy(update={"name": renamed.name, "role": renamed.role})
    members[old.id.lower()] = member = _with_secrets(member, members, pin, badge, quick=False)
    return member


def remove(members: dict[str, Member], id: str) -> Member:
    return members.pop(find(members, id).id.lower())


def find(members: Staff, id: str) -> Member:
    if member := members.get(id.strip().lower()):
        return member
    raise Unusable("id", f"On this staff, nobody has the id {id[:40]!r}. Check its list.")


def plain_badge(badge: str) -> str:
    """Readers differ in the case of their letters, and in what they add at each end."""
    return bare_code(badge).upper()


def check_new_badge(badge: str) -> None:
    if len(plain_badge(badge)) < SHORTEST_BADGE:
        remedy = f"Use {SHORTEST_BADGE} characters or more."
        raise Unusable("badge", f"That badge is too short. {remedy}")
    if plain_badge(badge) in suit_rank_codes():
        remedy = "Use a longer code."
        raise Unusable("badge", f"A scanner would read that badge as a playing card. {remedy}")


def _member(id: str, name: str, role: StaffRole) -> Member:
    name = name.strip()
    if not re.fullmatch(ID_PATTERN, id):
        raise Unusable(
            "id",
            f"{id[:40]!r} cannot be a staff id. Use up to 32 letters, digits, dots, dashes or "
            "underscores; only an id of digits can be typed on the keypad.",
        )
    if not re.fullmatch(NAME_PATTERN, name) or re.search("[\ud800-\udfff]", name):
        raise Unusable(
            "name", f"The name of {id} cannot be used. Give 1 to 80 characters on one line."
        )
    return Member(id=id, name=name, role=role)


def _with_secrets(
    member: Member, members: dict[str, Member], pin: str | None, badge: str | None, quick: bool
) -> Member:
    cost = hashing.QUICK if quick else hashing.STRONG
    update: dict[str, str | None] = {}
    if pin is not None:
        update["pin_hash"] = _pin_hash(pin, cost) if pin else None
    if badge is not None:
        others = [other for other in members.values() if other.id != member.id]
        update["badge_hash"] = _badge_hash(plain_badge(badge), others, cost) if badge else None
    return member.model_copy(update=update)


def _pin_hash(pin: str, cost: str) -> str:
    if not re.fullmatch(r"[0-9]{4,12}", pin):
        raise Unusable("pin", "That PIN cannot be used. Choose 4 to 12 digits; 6 or more is safer.")
    return hashing.hashed(pin, hashing.new_recipe(cost))


def _badge_hash(badge: str, others: list[Member], cost: str) -> str:
    """Badges share one salt, so that a single hash finds the holder among any number of people."""
    if not (0 < len(badge) <= 128 and badge.isprintable()):
        raise Unusable(
            "badge", "That badge cannot be used. Its code must be 1 to 128 visible characters."
        )
    holders = {other.badge_hash: other for other in others if other.badge_hash}
    hashes = [hashing.hashed(badge, recipe) for recipe in set(map(hashing.recipe_of, holders))]
    for holder in filter(None, map(holders.get, hashes)):
        name = printable(holder.name)
        raise Unusable("badge", f"That badge belongs to {name} ({holder.id}). Use another.")
    shared = next((each for each in hashes if each.startswith(f"{cost}$")), None)
    return shared or hashing.hashed(badge, hashing.new_recipe(cost))

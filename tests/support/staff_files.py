"""One change to a staff file, as `upcard staff` makes it."""

from upcard.staff import changes
from upcard.staff.file import editing


def add_person(path, person, **secrets):
    with editing(path) as members:
        changes.add(members, person.id, person.name, person.role, **secrets)


def change_person(path, id, **new):
    with editing(path) as members:
        changes.change(members, id, **new)


def remove_person(path, id):
    with editing(path) as members:
        changes.remove(members, id)

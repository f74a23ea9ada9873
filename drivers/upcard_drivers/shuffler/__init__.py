"""A card-reading packet shuffler, over the open protocol in docs/shuffler-link.md."""

from upcard_drivers.shuffler.settings import ShufflerSettings

__all__ = ["ShufflerSettings"]

"""What a running office keeps current by itself: its certificate, and the floor's broker."""

import asyncio
import ssl

import structlog

from upcard.office.joining.certificates import certified
from upcard.office.joining.floor_broker import logins, management_login, reload_broker, write_broker
from upcard.office.settings import OfficeSection, OfficeSettings
from upcard.office.store.database import Database
from upcard_config.errors import UserError

EVERY_S = 1.0

_log = structlog.get_logger()


class Upkeep:
    """It looks, and is not told, since a command or a second office can change the database."""

    def __init__(self, settings: OfficeSettings, database: Database) -> None:
        self._settings, self._database = settings, database
        self._management = management_login(settings.office)
        self._trouble = ""
        self._owed = True

    async def run(self, tls: ssl.SSLContext | None) -> None:
        while True:
            await asyncio.sleep(EVERY_S)
            await self.attend(tls)

    async def attend(self, tls: ssl.SSLContext | None) -> None:
        try:
            own, changed = await asyncio.to_thread(self._write_files)
            if changed or self._owed:
                if tls:
                    _reload_certificate(tls, own)
                reload_broker(own)
                self._owed = False
            self._trouble = ""
        except (UserError, OSError) as error:
            self._owed = True
            if self._trouble != str(error):
                _log.warning("upkeep-failed", why=str(error))
            self._trouble = str(error)

    def _write_files(self) -> tuple[OfficeSection, bool]:
        own = certified(self._settings)
        with self._database.reading() as connection:
            users = logins(connection) | self._management
        return own, write_broker(own, users)


def _reload_certificate(tls: ssl.SSLContext, own: OfficeSection) -> None:
    """On the event loop, so that no handshake begins between the certificate and its key."""
    if own.cert_file:
        # Tried first on a spare, since a pair that is half replaced would end all service.
        for context in (ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), tls):
            context.load_cert_chain(own.cert_file, own.key_file, password="")

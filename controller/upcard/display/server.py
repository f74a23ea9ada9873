"""Puts a site on its port."""

import contextlib
import errno
import ssl
from collections.abc import AsyncIterator

from aiohttp import web

from upcard.display.settings import Listener
from upcard_config.errors import UserError


@contextlib.asynccontextmanager
async def serving(app: web.Application, own: Listener) -> AsyncIterator[ssl.SSLContext | None]:
    """Gives its TLS settings, into which a renewed certificate can be loaded."""
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=2)
    tls = _tls(own)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, own.host, own.port, ssl_context=tls).start()
        except OSError as error:
            raise _cannot_listen(own, error) from None
        yield tls
    finally:
        await runner.cleanup()


def _cannot_listen(own: Listener, error: OSError) -> UserError:
    if error.errno == errno.EADDRINUSE:
        return UserError(f"Port {own.port} is in use. Stop what has it, or choose another port.")
    if error.errno == errno.EACCES:
        return UserError(f"Port {own.port} needs privileges. Choose one above 1023.")
    return UserError(f"host: cannot listen on {own.host}. Use an address of this machine.")


def _tls(own: Listener) -> ssl.SSLContext | None:
    if own.cert_file is None:
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        # With no password given, OpenSSL would stop to ask for one.
        context.load_cert_chain(own.cert_file, own.key_file, password="")
    except OSError as error:
        cause = (
            "they are not a matching pair" if isinstance(error, ssl.SSLError) else error.strerror
        )
        raise UserError(
            f"{own.cert_file} and its key: {cause}. Set cert_file and key_file to a PEM "
            "certificate and its key, with no passphrase."
        ) from None
    return context

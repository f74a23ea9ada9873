"""A joining PC's line to the office, which it trusts only if the code vouches for it."""

import asyncio
import os
from typing import TypeVar

import aiohttp
from pydantic import BaseModel

from upcard.contract.joining import AUTHORITY, Code
from upcard.courier.post import open_post
from upcard.office_link import OfficeLink
from upcard_config.errors import UserError

M = TypeVar("M", bound=BaseModel)

_PATIENCE_S = 120
_CONNECT_S = 10
_MAX_AUTHORITY_BYTES = 2**20
_REMEDY = (
    "Type the address exactly as the office showed it, and check the network and that the office "
    "is running."
)


def authority_of(url: str, code: Code) -> bytes:
    authority = asyncio.run(_unchecked(url))
    if not code.vouches_for(authority):
        raise UserError(
            f"The code is mistyped, or is not from the office at {url}. Nothing was sent to it. "
            "Check both."
        )
    return authority


async def _unchecked(url: str) -> bytes:
    """Nothing is trusted or told here, so whoever answers need not be known yet."""
    timeout = aiohttp.ClientTimeout(total=_CONNECT_S)
    try:
        async with (
            aiohttp.ClientSession(timeout=timeout) as session,
            session.get(url + AUTHORITY, ssl=False, allow_redirects=False) as response,
        ):
            if response.status == 200 and (response.content_length or 0) <= _MAX_AUTHORITY_BYTES:
                return await response.content.readexactly(response.content_length or 0)
            cause = f"it answers with HTTP {response.status}, as no office of that name would"
    except aiohttp.ClientSSLError:
        cause = "it does not speak TLS"
    except aiohttp.ClientConnectorError as error:
        cause = os.strerror(n) if (n := error.errno or 0) > 0 else "its name is not known"
    except (aiohttp.ClientError, TimeoutError, EOFError, ValueError):
        cause = "no answer came"
    raise UserError(f"{url}: {cause}. {_REMEDY}")


def ask(link: OfficeLink, route: str, message: BaseModel, answer: type[M]) -> M:
    async def once() -> M:
        async with open_post(link, _REMEDY) as post:
            return await post.send(route, message, answer, _PATIENCE_S)

    return asyncio.run(once())

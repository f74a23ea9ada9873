"""The courier's line to the office."""

import contextlib
import ssl
from collections.abc import AsyncIterator
from typing import TypeVar

import aiohttp
from pydantic import BaseModel, ValidationError

from upcard.office_link import OfficeLink
from upcard_config.errors import UserError
from upcard_config.passwords import read_password

M = TypeVar("M", bound=BaseModel)

# A cut line is given up soon, but a parcel may wait its turn behind those of a whole floor.
_CONNECT_S = 3


class Unanswered(UserError):
    """What was sent may or may not have arrived."""


class TurnedAway(UserError):
    """The office took nothing, and said why."""


class _Refusal(BaseModel):
    message: str


class Post:
    def __init__(self, link: OfficeLink, session: aiohttp.ClientSession, remedy: str) -> None:
        self._link, self._session, self._remedy = link, session, remedy

    async def send(self, route: str, message: BaseModel, answer: type[M], patience_s: float) -> M:
        # Read each time, so that a new credential needs no restart.
        credential = read_password(self._link.credential_file, "office")
        headers = {"Authorization": f"Bearer {credential}", "Content-Type": "application/json"}
        url = self._link.url
        try:
            async with self._session.post(
                url + route,
                data=message.model_dump_json(),
                headers=headers,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=patience_s, sock_connect=_CONNECT_S),
            ) as response:
                body = await response.read()
            if response.status == 200:
                return answer.model_validate_json(body)
            raise TurnedAway(_Refusal.model_validate_json(body).message)
        except aiohttp.ClientConnectorCertificateError:
            cause = "its certificate has another name or another authority, or a clock is wrong"
        except TimeoutError:
            cause = "no answer came in time"
        except ValidationError:
            cause = f"its answer (HTTP {response.status}) is not an office's"
        except (aiohttp.ClientError, ValueError) as error:
            cause = str(error) if isinstance(error, aiohttp.ClientOSError) else type(error).__name__
        raise Unanswered(f"{url}: {cause}. {self._remedy}")


@contextlib.asynccontextmanager
async def open_post(
    link: OfficeLink, remedy: str = "The courier keeps trying."
) -> AsyncIterator[Post]:
    try:
        tls = ssl.create_default_context(cafile=link.ca_file)
    except OSError as error:
        cause = "it is not a PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise UserError(f"{link.ca_file}: {cause}. Correct `ca_file` under [office].") from None
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(ssl=tls)) as session:
        yield Post(link, session, remedy)

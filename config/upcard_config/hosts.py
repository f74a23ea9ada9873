"""A computer's name or address, as settings give it."""

import ipaddress
import re
from typing import Annotated

from pydantic import AfterValidator


def is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def is_loopback(host: str) -> bool:
    return ipaddress.ip_address(host).is_loopback if is_address(host) else host == "localhost"


def _is_host(host: str) -> bool:
    if is_address(host):
        return "%" not in host
    return len(host) <= 253 and bool(re.fullmatch(r"[\w-]{1,63}(\.[\w-]{1,63})*", host, re.A))


def _bare_host(typed: str) -> str:
    if not _is_host(host := typed.strip().lower()):
        raise ValueError(
            "this is not a host name or an address. Leave out any scheme, and put the port in "
            "`port`."
        )
    return host


Host = Annotated[str, AfterValidator(_bare_host)]

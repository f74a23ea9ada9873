"""Secrets are kept only as hashes. A PIN's or a badge's is `scrypt$LOG2_N$R$P$SALT$HASH`."""

import hashlib
import hmac
import secrets

# 8 MiB a hash, which a table's PC can spare; the ten passes make up the work of a larger block.
STRONG = "scrypt$13$8$10"
QUICK = "scrypt$4$1$1"

# The costs are bounded, so that an edited file cannot exhaust a table's memory or time.
PATTERN = r"^scrypt\$([1-9]|1[0-5])\$[1-8]\$([1-9]|1[0-6])\$[0-9a-f]{32}\$[0-9a-f]{64}$"


def new_recipe(cost: str) -> str:
    """A recipe is a cost and a salt: all of a stored hash but its last part."""
    return f"{cost}${secrets.token_hex(16)}"


def recipe_of(stored: str) -> str:
    return stored.rpartition("$")[0]


def hashed(secret: str, recipe: str) -> str:
    _, log2_n, r, p, salt = recipe.split("$")
    digest = hashlib.scrypt(
        secret.encode(errors="replace"),
        salt=bytes.fromhex(salt),
        n=2 ** int(log2_n),
        r=int(r),
        p=int(p),
        maxmem=40 * 2**20,
        dklen=32,
    )
    return f"{recipe}${digest.hex()}"


def of_random(secret: str) -> bytes:
    """For a code or a credential, which is too random to be guessed, and needs no slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def matches(secret: str, stored: str) -> bool:
    return hmac.compare_digest(hashed(secret, recipe_of(stored)), stored)

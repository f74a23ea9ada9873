"""The office's certificate. Unless the casino gives one, the office is its own authority."""

import ipaddress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from upcard.office.settings import OfficeSection, OfficeSettings
from upcard_config.errors import UserError
from upcard_config.files import new_file
from upcard_config.hosts import is_address

# Every PC must join again when its authority ends.
AUTHORITY_LIFE = timedelta(days=30 * 365)
LIFE = timedelta(days=365)
RENEWED_WITH = timedelta(days=90)
# For a PC whose clock is behind.
_BACKDATED = timedelta(days=7)

_PEM = serialization.Encoding.PEM
_Pair = tuple[x509.Certificate, ec.EllipticCurvePrivateKey]


def certified(settings: OfficeSettings, now: datetime | None = None) -> OfficeSection:
    """The section, naming a current certificate if it serves TLS. Makes or renews the office's."""
    if not settings.makes_certificate:
        return settings.office
    path, now = settings.office.data_dir / "certificate.pem", now or datetime.now(UTC)
    authority = _authority(settings, now)
    if not (path.exists() and _serves(_read(path)[0], settings.name, authority[0], now)):
        _write(path, _server(settings.name, authority, now))
    return settings.office.model_copy(update={"cert_file": path})


def authority_pem(settings: OfficeSettings) -> bytes:
    """What PCs must trust. With no TLS, it is empty."""
    own = settings.office
    if settings.makes_certificate:
        return _authority(settings, datetime.now(UTC))[0].public_bytes(_PEM)
    if not own.cert_file:
        return b""
    remedy = "Set ca_file to the PEM certificate of the authority that signed cert_file."
    if not own.ca_file:
        raise UserError(f"No PC can join, since the office's settings name no authority. {remedy}")
    try:
        # Parsed, so that a key which is kept in the same file is never handed out.
        found = x509.load_pem_x509_certificates(own.ca_file.read_bytes())
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", "it holds no certificate")
        raise UserError(f"{own.ca_file}: {cause}. {remedy}") from None
    return b"".join(each.public_bytes(_PEM) for each in found)


def _authority(settings: OfficeSettings, now: datetime) -> _Pair:
    path = settings.authority_path
    if not path.exists():
        key, name = ec.generate_private_key(ec.SECP256R1()), _named("Upcard office authority")
        uses = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
        draft = (
            _draft(name, key, now, AUTHORITY_LIFE)
            .issuer_name(name)
            .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
            .add_extension(uses, critical=True)
        )
        _write(path, (draft.sign(key, hashes.SHA256()), key))
    return _read(path)


def _server(name: str, authority: _Pair, now: datetime) -> _Pair:
    (issuer, signer), key = authority, ec.generate_private_key(ec.SECP256R1())
    signed_by = x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key())
    draft = (
        _draft(_named("Upcard office"), key, now, LIFE)
        .issuer_name(issuer.subject)
        .add_extension(_names(name), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(signed_by, critical=False)
    )
    return draft.sign(signer, hashes.SHA256()), key


def _serves(own: x509.Certificate, name: str, issuer: x509.Certificate, now: datetime) -> bool:
    value = own.extensions.get_extension_for_class
    return (
        own.not_valid_before_utc <= now < own.not_valid_after_utc - RENEWED_WITH
        and value(x509.SubjectAlternativeName).value == _names(name)
        and value(x509.AuthorityKeyIdentifier).value.key_identifier
        == issuer.extensions.get_extension_for_class(x509.SubjectKeyIdentifier).value.digest
    )


def _draft(
    subject: x509.Name, key: ec.EllipticCurvePrivateKey, now: datetime, life: timedelta
) -> x509.CertificateBuilder:
    return x509.CertificateBuilder(
        subject_name=subject,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=now - _BACKDATED,
        not_valid_after=now + life,
    ).add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)


def _named(name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])


def _names(name: str) -> x509.SubjectAlternativeName:
    one = x509.IPAddress(ipaddress.ip_address(name)) if is_address(name) else x509.DNSName(name)
    return x509.SubjectAlternativeName([one])


def _write(path: Path, pair: _Pair) -> None:
    """A certificate shares a file with its key, so that no crash can part them."""
    plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with new_file(path) as draft:
            draft.write_bytes(pair[0].public_bytes(_PEM) + pair[1].private_bytes(_PEM, *plain))
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. Check data_dir, and its owner.") from None


def _read(path: Path) -> _Pair:
    try:
        pem = path.read_bytes()
        key = serialization.load_pem_private_key(pem, password=None)
        if isinstance(key, ec.EllipticCurvePrivateKey):
            return x509.load_pem_x509_certificate(pem), key
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. Run this as its owner.") from None
    except (ValueError, TypeError):
        pass
    raise UserError(
        f"{path}: it is damaged. Restore it from a backup. Deleting it makes a new one, but after "
        "a new authority every PC must join again."
    )

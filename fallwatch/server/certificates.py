"""A certificate authority for this installation alone, so that phones can use HTTPS inside the building."""

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address, ip_network
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from fallwatch import home

# A phone that trusts this authority trusts it for these only, so a stolen key cannot pose as a bank.
NETWORKS = [ip_network(n) for n in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "127.0.0.0/8")]
_DOMAINS = ("localhost", "local")
_PEM = serialization.Encoding.PEM
# The longest that Apple devices accept. Each start issues a new one.
_SERVER_DAYS = 820


def _key_text(key: ec.EllipticCurvePrivateKey) -> str:
    return key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode()


def _draft(name: x509.Name, issuer: x509.Name, key: ec.EllipticCurvePrivateKey, days: int) -> x509.CertificateBuilder:
    start = datetime.now(UTC) - timedelta(days=1)
    return x509.CertificateBuilder(
        issuer, name, key.public_key(), x509.random_serial_number(), start, start + timedelta(days=days)
    ).add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)


def _named(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text)])


def _new_authority() -> str:
    key, name = ec.generate_private_key(ec.SECP256R1()), _named(f"Fallwatch {secrets.token_hex(3)}")
    permitted = [*map(x509.DNSName, _DOMAINS), *map(x509.IPAddress, NETWORKS)]
    signs_certificates = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
    certificate = (
        _draft(name, name, key, 20 * 365)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(signs_certificates, critical=True)
        .add_extension(x509.NameConstraints(permitted, None), critical=True)
        .sign(key, hashes.SHA256())
    )
    return _key_text(key) + certificate.public_bytes(_PEM).decode()


def authority() -> x509.Certificate:
    return x509.load_pem_x509_certificate(home.key("authority.pem", _new_authority).encode())


def issue(names: Sequence[str], addresses: Sequence[str]) -> Path:
    """A file with the server's key and certificate."""
    signer = serialization.load_pem_private_key(home.key("authority.pem", _new_authority).encode(), None)
    assert isinstance(signer, ec.EllipticCurvePrivateKey)
    key = ec.generate_private_key(ec.SECP256R1())
    hosts = [*map(x509.DNSName, names), *(x509.IPAddress(ip_address(address)) for address in addresses)]
    certificate = (
        _draft(_named("Fallwatch server"), authority().subject, key, _SERVER_DAYS)
        .add_extension(x509.SubjectAlternativeName(hosts), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), critical=False)
        .sign(signer, hashes.SHA256())
    )
    path = home.key_path("server.pem")
    path.unlink(missing_ok=True)
    home.key(path.name, lambda: _key_text(key) + certificate.public_bytes(_PEM).decode())
    return path

"""TLS as browsers speak it: their ciphers, the system's roots, and the intermediates that a server leaves out."""

import asyncio
import os
import ssl
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from salticid.errors import FetchError
from salticid.web import urls

# Python's own list lacks RSA key exchange and SHA-1 MACs. They come last, for servers that have nothing else.
_CIPHERS = "@SECLEVEL=2:ECDH+AESGCM:ECDH+CHACHA20:ECDH+AES:DHE+AES:kRSA+AESGCM:kRSA+AES:!aNULL:!aDSS:!AESCCM:!PSK"
_ISSUER_UNKNOWN = (2, 20, 21)  # OpenSSL's codes.
_MOST_MISSING = 4  # Certificates of one chain.

Chain = tuple[str, ...]  # Certificates, in PEM.


class _Handshake(ssl.SSLObject):
    """Adds the server's certificates to the error, since they say where their issuers are."""

    def do_handshake(self) -> None:
        try:
            super().do_handshake()
        except ssl.SSLCertVerificationError as error:
            sent = self._sslobj.get_unverified_chain() or ()  # type: ignore[attr-defined]  # Public from 3.13.
            vars(error)["chain"] = tuple(certificate.public_bytes() for certificate in sent)
            raise


class Tls:
    def __init__(self, download: Callable[[str], Awaitable[bytes]]) -> None:
        """`download` raises `FetchError`."""
        self._download = download
        self._contexts: dict[Chain | None, ssl.SSLContext] = {}  # By what they add. None verifies nothing.
        self._added: dict[str, Chain] = {}  # By host.
        self._downloads: dict[str, asyncio.Future[bytes]] = {}

    def context(self, host: str, verifies: bool) -> ssl.SSLContext:
        added = self._added.get(host, ()) if verifies else None
        if added not in self._contexts:
            self._contexts[added] = _context(added)
        return self._contexts[added]

    async def complete_chain(self, host: str, error: BaseException | None, tried: ssl.SSLContext) -> bool:
        """After a failed handshake, fetch the next missing certificate (RFC 5280, AIA). True if that is worth a try."""
        if getattr(error, "verify_code", None) not in _ISSUER_UNKNOWN:
            return False
        added = self._added.get(host, ())
        if self.context(host, True) is not tried:  # Another request has done it.
            return True
        chain = (*getattr(error, "chain", ()), *added)
        for url in _missing_issuers(chain)[:_MOST_MISSING] if len(added) < _MOST_MISSING else ():
            if url not in self._downloads:
                self._downloads[url] = asyncio.ensure_future(self._download(url))
            try:
                body = await asyncio.shield(self._downloads[url])
            except FetchError as failure:
                problem = f"its issuer could not be fetched from {url}: {failure}"
                raise FetchError("certificate", f"the certificate of {host} is not trusted: {problem}") from None
            if new := [one for one in _certificates(body) if one not in chain and _is_intermediate(one)]:
                self._added[host] = (*added, *new)
                return True
        return False


def _context(added: Chain | None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if added is None:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    elif sys.platform in ("darwin", "win32") and not {"SSL_CERT_FILE", "SSL_CERT_DIR"} & os.environ.keys():
        import truststore

        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # These systems complete a chain themselves.
    else:
        context.load_default_certs()
        context.sslobject_class = _Handshake
        if added:  # A chain must still end at a self-signed certificate, and none of these is one.
            context.load_verify_locations(cadata="".join(added))
        else:  # Here SSL_CERT_FILE may name an intermediate.
            context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    context.set_ciphers(_CIPHERS)
    context.set_alpn_protocols(["http/1.1"])
    return context


def _missing_issuers(chain: Chain) -> list[str]:
    """Where to get the issuers that the chain lacks. Only over plain HTTP, which needs no chain of its own."""
    from cryptography import x509

    found = []
    with suppress(ValueError, x509.InvalidVersion, x509.DuplicateExtension, x509.UnsupportedGeneralNameType):
        certificates = x509.load_pem_x509_certificates("".join(chain).encode())
        subjects = {certificate.subject for certificate in certificates}
        for extension in (one.value for each in certificates if each.issuer not in subjects for one in each.extensions):
            for access in extension if isinstance(extension, x509.AuthorityInformationAccess) else ():
                if access.access_method == x509.oid.AuthorityInformationAccessOID.CA_ISSUERS:
                    found.append(urls.resolve(str(access.access_location.value)))
    return [url for url in found if url and url.startswith("http:")]


def _certificates(body: bytes) -> list[str]:
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

    readers: list[Callable[[bytes], list[x509.Certificate]]] = [
        lambda der: [x509.load_der_x509_certificate(der)],
        x509.load_pem_x509_certificates,
        pkcs7.load_der_pkcs7_certificates,
    ]
    for read in readers:
        with suppress(Exception):  # Each has errors of its own, for what is in another format.
            return [certificate.public_bytes(Encoding.PEM).decode() for certificate in read(body)]
    return []


def _is_intermediate(certificate: str) -> bool:
    """OpenSSL takes a certificate for a root if its two names are equal but for case and spaces, so it reads them."""
    scratch = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    with suppress(ssl.SSLError, ValueError):
        scratch.load_verify_locations(cadata=certificate)
        return any(_folded(one["subject"]) != _folded(one["issuer"]) for one in scratch.get_ca_certs())
    return False


def _folded(name: Any) -> set[str]:
    return {"".join(value.lower().split()) for part in name for _, value in part}

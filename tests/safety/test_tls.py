"""Servers that a browser opens are opened, and no others."""

import datetime
import ipaddress
import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, pkcs7

import salticid
from tests.conftest import paths
from tests.server import Reply, redirect, tree

KEYS = [rsa.generate_private_key(65537, 2048) for _ in range(2)]  # The trusted root's, and everyone else's.


def certificate(subject, issuer, issuer_url=None, is_leaf=False):
    key, signer = (KEYS[name != "Root"] for name in (subject, issuer))
    names = [x509.Name.from_rfc4514_string(f"CN={name}") for name in (issuer, subject)]
    span = datetime.datetime(2020, 1, 1), datetime.datetime(2120, 1, 1)
    builder = x509.CertificateBuilder(*names, key.public_key(), 1, *span)
    builder = builder.add_extension(x509.BasicConstraints(not is_leaf, None), True)
    if is_leaf:
        address = x509.IPAddress(ipaddress.ip_address("127.0.0.1"))
        builder = builder.add_extension(x509.SubjectAlternativeName([address]), False)
    if issuer_url:
        where = x509.AuthorityInformationAccessOID.CA_ISSUERS, x509.UniformResourceIdentifier(issuer_url)
        builder = builder.add_extension(x509.AuthorityInformationAccess([x509.AccessDescription(*where)]), False)
    return builder.sign(signer, hashes.SHA256())


def der(one):
    return one.public_bytes(Encoding.DER)


def pem(one):
    return one.public_bytes(Encoding.PEM)


@pytest.fixture
def secure(serve, tmp_path, monkeypatch):
    """Starts a site that sends only its own certificate."""
    (roots := tmp_path / "roots.pem").write_bytes(pem(certificate("Root", "Root")))
    monkeypatch.setenv("SSL_CERT_FILE", str(roots))

    def start(issuer, issuer_url=None, ciphers=None):
        key = KEYS[1].private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        (file := tmp_path / "site.pem").write_bytes(key + pem(certificate("Site", issuer, issuer_url, is_leaf=True)))
        (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(file)
        if ciphers:
            tls.maximum_version = ssl.TLSVersion.TLSv1_2
            tls.set_ciphers(ciphers)
        return serve(otherwise=tree(3), tls=tls)

    return start


@pytest.mark.parametrize("verify_tls", [True, False])
@pytest.mark.parametrize("cipher", ["AES128-GCM-SHA256", "ECDHE-RSA-AES128-SHA", "AES256-SHA"])
def test_old_ciphers(secure, crawl, cipher, verify_tls):
    assert len(paths(crawl(secure("Root", ciphers=cipher).url, verify_tls=verify_tls))) == 3


@pytest.mark.parametrize("form", [der, pem, lambda one: pkcs7.serialize_certificates([one], Encoding.DER)])
def test_missing_intermediates_are_fetched_once_and_without_credentials(secure, serve, crawl, form):
    issuers = serve({"/low": redirect("/moved"), "/high": Reply(form(certificate("High", "Root")))})
    issuers.routes["/moved"] = Reply(form(certificate("Low", "High", issuers.url + "high")))
    assert len(paths(crawl(secure("Low", issuers.url + "low").url, auth="me:word"))) == 3
    assert [(entry.path, entry.headers["Authorization"]) for entry in issuers.log] == [
        (path, None) for path in ("/low", "/moved", "/high")
    ]


@pytest.mark.parametrize("issuer", ["Own", "OWN", "Unknown", None])
def test_a_fetched_certificate_is_never_a_root(secure, serve, crawl, issuer):
    issuers = serve(otherwise=Reply(der(certificate("Own", issuer)) if issuer else "no certificate"))
    site = secure("Own", issuers.url)
    with pytest.raises(salticid.Error, match="not trusted"):
        crawl(site.url)
    assert (len(issuers.log), site.log) == (1, [])


def test_a_public_site_cannot_name_a_private_issuer(secure, serve, crawl, monkeypatch):
    monkeypatch.setattr(salticid.web.urls, "is_private", lambda name: name != "127.0.0.1")
    issuers = serve(otherwise=Reply(der(certificate("Low", "Root"))), address="127.0.0.2")
    with pytest.raises(salticid.Error, match=r"127\.0\.0\.2 is a private address"):
        crawl(secure("Low", issuers.url).url)
    assert issuers.log == []

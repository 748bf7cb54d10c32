"""Turns the exceptions of a request into a `FetchError`, with a reason and a few plain words."""

import os
import socket
import ssl

import aiohttp

from salticid.errors import FetchError


def describe(error: Exception, host: str, timeout: float) -> FetchError:
    """Only our own words and the system's are used: aiohttp's messages can quote a proxy's password."""
    match error:
        case FetchError():
            return error
        case TimeoutError():
            return FetchError("timeout", f"no whole response within {timeout:g} s")
        case _ if type(error).__module__.startswith(("aiohttp_socks", "python_socks")):  # Imported only when used.
            return FetchError("proxy", f"the SOCKS proxy failed: {error}")
        case aiohttp.ClientProxyConnectionError():
            return FetchError("proxy", f"cannot connect to the proxy: {_cause(error.os_error)}")
        case aiohttp.ClientHttpProxyError():
            return FetchError("proxy", f"the proxy answered {error.status}")
        case aiohttp.ClientError(__cause__=ssl.CertificateError() as cause):
            problem = getattr(cause, "verify_message", "it does not verify")
            return FetchError("certificate", f"the certificate of {host} is not trusted: {problem}")
        case aiohttp.ClientOSError(__cause__=ssl.SSLError() as cause):
            return FetchError("tls", f"no secure connection to {host}: {_cause(cause)}")
        case aiohttp.ClientConnectorError() if isinstance(error.os_error, socket.gaierror):
            return FetchError("dns", f"cannot find {error.host}: {_cause(error.os_error)}")
        case aiohttp.ClientConnectorError():
            return FetchError("connect", f"cannot connect to {host}: {_cause(error.os_error)}")
        case aiohttp.ClientResponseError():
            return FetchError(
                "bad-response", "not valid HTTP: " + " ".join(error.message.partition(":\n")[0].split())[:100]
            )
        case aiohttp.ClientPayloadError():
            return FetchError("disconnect", "the body ended early")
        case aiohttp.ClientConnectionError() | OSError():
            return FetchError("disconnect", "the server hung up before it had answered")
        case aiohttp.InvalidURL():
            return FetchError("dns", f"{host} is not a usable host name")
    return FetchError("bad-response", f"the request failed with {type(error).__name__}")


def _cause(error: OSError) -> str:
    if isinstance(error, ssl.SSLError):
        return str(getattr(error, "reason", None) or "the handshake failed").replace("_", " ").lower()
    text = os.strerror(error.errno) if error.errno and not isinstance(error, socket.gaierror) else error.strerror
    return (text or "no answer").lower()

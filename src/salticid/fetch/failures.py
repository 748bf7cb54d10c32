"""The many exceptions of a request, each put as a reason and a few plain words."""

import os
import socket
import ssl

import aiohttp

from salticid.errors import Refused


def describe(error: Exception, host: str, timeout: float) -> Refused:
    """Only our own words and the system's are used: aiohttp's messages can quote a proxy's password."""
    match error:
        case Refused():
            return error
        case TimeoutError():
            return Refused("timeout", f"no whole response within {timeout:g} s")
        case _ if type(error).__module__.startswith(("aiohttp_socks", "python_socks")):  # Imported only when used.
            return Refused("proxy", f"the SOCKS proxy failed: {error}")
        case aiohttp.ClientProxyConnectionError():
            return Refused("proxy", f"cannot connect to the proxy: {_cause(error.os_error)}")
        case aiohttp.ClientHttpProxyError():
            return Refused("proxy", f"the proxy answered {error.status}")
        case aiohttp.ClientError(__cause__=ssl.CertificateError() as cause):
            problem = getattr(cause, "verify_message", "it does not verify")
            return Refused("certificate", f"the certificate of {host} is not trusted: {problem}")
        case aiohttp.ClientOSError(__cause__=ssl.SSLError() as cause):
            return Refused("tls", f"no secure connection to {host}: {_cause(cause)}")
        case aiohttp.ClientConnectorError() if isinstance(error.os_error, socket.gaierror):
            return Refused("dns", f"cannot find {error.host}: {_cause(error.os_error)}")
        case aiohttp.ClientConnectorError():
            return Refused("connect", f"cannot connect to {host}: {_cause(error.os_error)}")
        case aiohttp.ClientResponseError():
            return Refused(
                "bad-response", "not valid HTTP: " + " ".join(error.message.partition(":\n")[0].split())[:100]
            )
        case aiohttp.ClientPayloadError():
            return Refused("disconnect", "the body ended early")
        case aiohttp.ClientConnectionError() | OSError():
            return Refused("disconnect", "the server hung up before it had answered")
        case aiohttp.InvalidURL():
            return Refused("dns", f"{host} is not a usable host name")
    return Refused("bad-response", f"the request failed with {type(error).__name__}")


def _cause(error: OSError) -> str:
    if isinstance(error, ssl.SSLError):
        return str(getattr(error, "reason", None) or "the handshake failed").replace("_", " ").lower()
    text = os.strerror(error.errno) if error.errno and not isinstance(error, socket.gaierror) else error.strerror
    return (text or "no answer").lower()

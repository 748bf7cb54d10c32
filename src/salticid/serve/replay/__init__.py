"""Pages as they were, with their stored assets, and Memento (RFC 7089) over them.

What is replayed is hostile. It is rewritten so that it names nothing outside replay (`web/rewriter`), and served in a
sandbox that runs no script and loads nothing from elsewhere (`handlers.py`). No stored header is sent on.

A sandboxed page has an opaque origin: its requests carry no SameSite cookie, and `Origin: null` if any. So they cannot
show the server's token. A page is first asked for at its plain address, which the server guards like any other. All
that it then refers to is under `/replay/~KEY/`, where KEY is random, lasts as long as the process, and opens replay
alone. The server lets a request for which `brings_own_key` is true past its checks of the token and of `Origin`, but
not of `Host`. A wrong key, as in an old bookmark, is redirected to the plain address.
"""

from salticid.serve.replay.addresses import address
from salticid.serve.replay.handlers import brings_own_key, routes

__all__ = ["address", "brings_own_key", "routes"]

"""The errors that reach a user. Each message names the cause and, where there is one, the way out."""


class Error(Exception):
    """Salticid could not do what was asked."""


class UsageError(Error, ValueError):
    """An option, a seed or a file of them is wrong. Nothing was fetched."""


# The reasons of a `FetchError` for a request that was never made.
NOT_SENT = ("private", "secret")


class FetchError(Exception):
    """One response cannot be read. It is recorded with this reason, and the crawl goes on."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail

    def __str__(self) -> str:
        return self.detail

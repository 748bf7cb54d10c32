"""The settings for sharing a job with volunteers, and the size and rate limits on their requests."""

from dataclasses import dataclass

BATCH = 200_000  # Most characters in one lease. A longer text is the server's to do.
MAX_REPLY = 1 << 20  # Bytes: enough to say that every sentence of a batch matches.
MAX_VOLUNTEERS = 2000  # At one gateway.
REQUESTS = (50.0, 100.0)  # From one volunteer: a second, and at once.
JOINS = (5.0, 300.0)  # From one address.


@dataclass(frozen=True)
class Terms:
    gateways: int = 1
    host: str = "127.0.0.1"
    port: int = 0  # The coordinator's. Gateways take the next ones, or with 0 any that are free.
    wait: float = 15.0  # Seconds, for the first volunteer.
    lease: float = 10.0  # Seconds, for an answer.
    spot_checks: float = 0.05  # The share of agreed answers that the server works out again.
    queue: int = 512  # Most unsettled texts at one gateway.
    share_signed_in: bool = False  # Volunteers also get texts that were fetched with credentials.

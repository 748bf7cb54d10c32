"""Fetch a list of URLs with aiohttp and discard them: the floor for any crawler that uses it."""

import asyncio
import sys
from pathlib import Path

import aiohttp


async def fetch_all(urls: list[str]) -> None:
    async def work() -> None:
        while urls:
            async with session.get(urls.pop(), allow_redirects=False) as response:
                await response.read()

    async with aiohttp.ClientSession() as session:
        await asyncio.gather(*(work() for _ in range(64)))


if __name__ == "__main__":
    asyncio.run(fetch_all(Path(sys.argv[1]).read_text().split()))

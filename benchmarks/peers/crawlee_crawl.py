"""Crawl every HTML page under each seed's folder with Crawlee: `crawlee_crawl.py OUT_DIR SEED...`.

Needs `crawlee[parsel]`. Writes OUT_DIR/pages.jsonl and prints the page count last.
Tuned for speed: the queue is in memory, and a set drops repeated links before Crawlee
builds a request for them.
"""

import asyncio
import json
import logging
import sys
from pathlib import Path
from typing import TextIO
from urllib.parse import urljoin

from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler, ParselCrawlingContext
from crawlee.http_clients import ImpitHttpClient
from crawlee.storage_clients import MemoryStorageClient

OUT_DIR, SEEDS = Path(sys.argv[1]), sys.argv[2:]
FOLDERS = tuple(seed[: seed.rindex("/") + 1] for seed in SEEDS)


async def crawl(out: TextIO) -> int:
    pages = 0
    seen = set(SEEDS)
    crawler = ParselCrawler(
        concurrency_settings=ConcurrencySettings(min_concurrency=64, desired_concurrency=64, max_concurrency=64),
        # A redirect could lead to another host.
        http_client=ImpitHttpClient(follow_redirects=False, http3=False),
        storage_client=MemoryStorageClient(),
        use_session_pool=False,
        configure_logging=False,
    )

    @crawler.router.default_handler
    async def handle(context: ParselCrawlingContext) -> None:
        nonlocal pages
        response = context.http_response
        if response.status_code != 200 or "html" not in response.headers.get("content-type", ""):
            return
        body = (await response.read()).decode(errors="replace")
        out.write(json.dumps({"url": context.request.url, "body": body}) + "\n")
        pages += 1
        hrefs = {href.partition("#")[0] for href in context.selector.xpath("//a/@href").getall()}
        urls = {urljoin(context.request.url, href) for href in hrefs} - seen
        if fresh := [url for url in urls if url.startswith(FOLDERS)]:
            seen.update(fresh)
            await context.add_requests(fresh)

    await crawler.run(SEEDS)
    return pages


logging.disable()
OUT_DIR.mkdir(parents=True, exist_ok=True)
with open(OUT_DIR / "pages.jsonl", "w") as file:
    print(asyncio.run(crawl(file)))

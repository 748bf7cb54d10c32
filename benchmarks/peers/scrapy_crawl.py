"""Crawl every HTML page under each seed's folder with Scrapy: `scrapy_crawl.py OUT_DIR SEED...`.

Needs `scrapy` and `uvloop`. Writes OUT_DIR/pages.jsonl and prints the page count last.
Tuned for speed: a set drops repeated links before Scrapy builds a request for them.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import scrapy
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import HtmlResponse, Response

OUT_DIR, SEEDS = Path(sys.argv[1]), sys.argv[2:]
FOLDERS = tuple(seed[: seed.rindex("/") + 1] for seed in SEEDS)
SETTINGS = {
    "CONCURRENT_REQUESTS": 64,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 64,
    "CONCURRENT_ITEMS": 1,  # The default starts 100 tasks for each response.
    "DOWNLOAD_DELAY": 0,
    "ASYNCIO_EVENT_LOOP": "uvloop.Loop",
    "LOG_ENABLED": False,
    "LOG_LEVEL": "ERROR",
    "ROBOTSTXT_OBEY": False,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    # Each of these could reach another host. Cookies download the public suffix list.
    "COOKIES_ENABLED": False,
    "HTTPPROXY_ENABLED": False,
    "METAREFRESH_ENABLED": False,
    "REDIRECT_ENABLED": False,
}
pages = 0
seen = set(SEEDS)


def store(response: Response) -> bool:
    global pages
    if not isinstance(response, HtmlResponse):
        return False
    out.write(json.dumps({"url": response.url, "body": response.text}) + "\n")
    pages += 1
    return True


class Tuned(scrapy.Spider):
    name = "tuned"
    start_urls = SEEDS

    def parse(self, response: Response) -> Iterator[scrapy.Request]:
        if not store(response):
            return
        for href in {href.partition("#")[0] for href in response.xpath("//a/@href").getall()}:
            url = response.urljoin(href)
            if url not in seen and url.startswith(FOLDERS):
                seen.add(url)
                yield scrapy.Request(url, dont_filter=True)


OUT_DIR.mkdir(parents=True, exist_ok=True)
with open(OUT_DIR / "pages.jsonl", "w") as out:
    process = AsyncCrawlerProcess(SETTINGS)
    process.crawl(Tuned)
    process.start()
print(pages)

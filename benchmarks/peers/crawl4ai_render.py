"""Render pages with crawl4ai, and write their Markdown: `crawl4ai_render.py OUT.jsonl CHROMIUM URL...`."""

import asyncio
import json
import sys
from functools import partialmethod

from crawl4ai import AsyncWebCrawler, BrowserConfig, CacheMode, CrawlerRunConfig, SemaphoreDispatcher
from playwright.async_api import BrowserType

out, chromium, *urls = sys.argv[1:]
BrowserType.launch = partialmethod(BrowserType.launch, executable_path=chromium)  # It has no option for this.


async def main():
    # Its lightest settings that still run scripts. Like Salticid it loads no images, and has four pages open.
    browser = BrowserConfig(light_mode=True, extra_args=["--blink-settings=imagesEnabled=false"], verbose=False)
    run = CrawlerRunConfig(cache_mode=CacheMode.BYPASS, wait_for="css:h1, h2, p", verbose=False)
    async with AsyncWebCrawler(config=browser) as crawler:
        results = await crawler.arun_many(urls, run, dispatcher=SemaphoreDispatcher(semaphore_count=4))
    with open(out, "w") as file:
        for result in results:
            print(json.dumps({"url": result.url, "markdown": str(result.markdown or "")}), file=file)


asyncio.run(main())

"""Each page's Markdown, by kreuzcrawl with no browser: `kreuzcrawl_text.py OUT.jsonl SEED...`."""

import asyncio
import json
import re
import sys
from urllib.parse import urlsplit

from kreuzcrawl import BrowserConfig, CrawlConfig, SsrfPolicy, crawl, create_engine


async def pages_below(seed: str) -> list:
    config = CrawlConfig(
        include_paths=[f"^{re.escape(urlsplit(seed).path)}"],
        stay_on_domain=True,
        max_depth=100,
        max_pages=100_000,
        max_concurrent=16,
        rate_limit_ms=0,
        browser=BrowserConfig(mode="never"),
        ssrf=SsrfPolicy(deny_private=False),
    )
    return (await crawl(create_engine(config), seed)).pages


with open(sys.argv[1], "w") as out:
    for seed in sys.argv[2:]:
        for page in asyncio.run(pages_below(seed)):
            print(json.dumps({"url": page.url, "markdown": page.markdown and page.markdown.content}), file=out)

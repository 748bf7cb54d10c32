import pytest

from tests.refresher.wikis import ServedWiki


@pytest.fixture
def wiki(serve, crawl):
    def start(count=6, prepare=lambda site: None, etags=True, **options):
        site = ServedWiki(serve, count, etags)
        prepare(site)
        site.folder = crawl(site.url, **options)
        site.asked()
        return site

    return start

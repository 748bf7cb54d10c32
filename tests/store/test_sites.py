import shutil
from pathlib import Path
from urllib.parse import urlsplit

import publicsuffixlist

import salticid
from salticid.store import folder
from salticid.web import urls
from tests.conftest import paths, run
from tests.server import tree


def test_a_host_keeps_its_domain_when_the_list_of_suffixes_changes(serve, out, tmp_path, monkeypatch):
    pages = tree(12)
    proxy = serve(otherwise=lambda request: pages(urlsplit(request.path)))
    arguments = "crawl", "http://a.b.test/", "-o", out, "--proxy", proxy.origin, "--delay", 0
    assert run(*arguments, "--max-pages", 4).returncode == 0

    newer = shutil.copytree(Path(publicsuffixlist.__file__).parent, tmp_path / "newer" / "publicsuffixlist")
    with (newer / "public_suffix_list.dat").open("a") as file:
        file.write("\nb.test\n")
    monkeypatch.setenv("PYTHONPATH", str(newer.parent), prepend=":")
    assert run(*arguments, "--max-pages", 99, "--workers", 2).returncode == 0

    found = paths(salticid.open(out))
    assert len(set(found)) == len(found) == 12 and '"a.b.test" = "b.test"' in (out / "crawl.toml").read_text()


def test_one_folders_domains_do_not_hold_for_the_rest_of_the_process(serve, crawl, out):
    crawl(serve(otherwise=tree(1)).url)
    manifest = folder.read_manifest(out)
    manifest.sites = {"a.example.org": "a.example.org"}
    folder.write_manifest(out, manifest)
    crawl([])
    assert folder.read_manifest(out).sites == manifest.sites and urls.site("http://a.example.org/") == "example.org"

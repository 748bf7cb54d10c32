"""How screenshots join the core: the option, the plugin, and the count of the pages that lack one."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from salticid.browser import discovery
from salticid.errors import UsageError
from salticid.feature import Feature, Launch
from salticid.model import values
from salticid.model.options import option
from salticid.model.plugin import Plugin
from salticid.model.settings import BROWSER, FeatureOptions
from salticid.reports.rows import Row
from salticid.spelling import Opt

if TYPE_CHECKING:
    from salticid.engine.context import CrawlContext
    from salticid.engine.extension import Extension
    from salticid.engine.renderer import Renderer
    from salticid.store.queue import QueueEntry
    from salticid.store.reader import Reader


@dataclass(frozen=True)
class ScreenshotOptions(FeatureOptions):
    screenshots: bool = option(
        False,
        BROWSER,
        values.switch,
        "",
        "Also store a screenshot and a thumbnail of each page.",
        label="Take screenshots",
        judging=False,
    )


class ScreenshotPlugin(Plugin):
    def extension(self, context: "CrawlContext", renderer: "Renderer") -> "Extension":
        from salticid.screenshots.extension import ScreenshotExtension

        return ScreenshotExtension(context, renderer)


class Screenshots(Feature):
    options = ScreenshotOptions

    def check(self, launch: Launch) -> None:
        if not ScreenshotOptions.of(settings := launch.settings).screenshots:
            return
        if settings.render == "never":
            raise UsageError(
                f"{Opt('screenshots', True)} needs a browser, which {Opt('render', 'never')} forbids. "
                f"Give {Opt('render', 'auto')}, or {Opt('screenshots', False)}."
            )
        discovery.executable(settings.browser)
        launch.plugins.append(ScreenshotPlugin())

    def add_to_status(self, reader: "Reader", status: Row) -> None:
        status["without_screenshot"] = reader.count_without_screenshot() if _is_asked_for(reader) else 0

    def add_to_why(self, reader: "Reader", entry: "QueueEntry | None", why: Row) -> None:
        from salticid.store.screenshots import FAILURES

        version = reader.current_version(why.url) if _is_asked_for(reader) else None
        if version and "html" in version.content_type and not reader.screenshot(version):
            cause = reader.recall(FAILURES, shard=version.shard).get(version.url, "the crawl has not come to that yet")
            why["explanation"] += f". It has no screenshot: {cause}"


def _is_asked_for(reader: "Reader") -> bool:
    return ScreenshotOptions.of(reader.manifest.settings).screenshots

"""Pictures of a tab's window, at the sizes that Browsertrix uses."""

from salticid.browser.tab import SCREEN, Tab

_THUMBNAIL_WIDTH = 640
_MOST_DRAWS = 4


async def take(tab: Tab) -> tuple[bytes, bytes]:
    """The window as PNG, and a thumbnail of it as JPEG."""
    for _ in range(_MOST_DRAWS):  # Lazy images and fonts are asked for only when the page is drawn.
        tab.begin_action()
        await tab.ask("paint")
        await tab.settle()
        if not tab.network.calls:
            break
    x, y = await tab.ask("paint")
    view = await tab.screenshot(format="png")
    window = {"x": x, "y": y, **SCREEN, "scale": _THUMBNAIL_WIDTH / SCREEN["width"]}
    return view, await tab.screenshot(format="jpeg", clip=window)

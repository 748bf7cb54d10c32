// Where the fragment is taken by the route, a place within a page is named another way: `#/guide#install`, or
// `#/guide?id=install`. Such an address is no new page.

const ROUTE = /^#(?:!?\/|!)([^?#]*)(\?[^#]*)?/;
const anchorParameters = new Set();

// A parameter is known by a link to this very route, in which its value is the id of a heading.
function learnAnchors() {
  const here = ROUTE.exec(location.hash)?.[1] ?? "";
  for (const link of select(document, 'a[href*="#"][href*="?"]')) {
    const [, route, query] = ROUTE.exec(link.hash) ?? [];
    for (const [name, value] of route === here ? new URLSearchParams(query) : []) {
      if (/\D/.test(value) && document.getElementById(value)?.closest("h1, h2, h3, h4, h5, h6")) anchorParameters.add(name);
    }
  }
}

function withoutAnchor({ href, hash }) {
  const [route] = ROUTE.exec(hash) ?? [];
  if (!route) return href;
  const [path, query = ""] = route.split(/\?(.*)/);
  const kept = query.split("&").filter((pair) => !anchorParameters.has(pair.split("=")[0])).join("&");
  return href.slice(0, -hash.length) + path + (kept && `?${kept}`);
}

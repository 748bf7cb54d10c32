// Crawled Markdown, with links that stay within the crawl and images that come from its archive.

import { to } from "./api.js";
import { h } from "./dom.js";
import { markdown } from "./markdown.js";

const isWeb = (url) => /^https?:\/\//i.test(url) && URL.canParse(url);

/** As the archive had it at that time, or else its description. */
export function storedImage(url, description, time) {
  const standIn = h("span.missing", description || "Image");
  if (!isWeb(url)) return standIn;
  const stamp = (time ?? new Date().toISOString()).replace(/\D/g, "");
  const onerror = (event) => event.target.replaceWith(standIn);
  const image = h("img", { loading: "lazy", alt: description, onerror, src: `/replay/${stamp}/${new URL(url)}` });
  return h("span", { "data-image": new URL(url) }, image);
}

/** `time` is when it was fetched, and `as_of` the time at which to show the pages that it links to. */
export function prose(text, { time, as_of }) {
  const link = (url, children) =>
    isWeb(url) ? h("a", { href: to("/page", { url, as_of }), "data-link": new URL(url) }, children) : children;
  return markdown(text, { link, image: (url, description) => storedImage(url, description, time) });
}

/** The first image or link (the `kind`) in some prose that has this address, with any fragment. */
export function referenceTo(root, kind, url) {
  const bare = (address) => address.split("#")[0];
  const wanted = isWeb(url) && bare(new URL(url).href);
  return [...root.querySelectorAll(`[data-${kind}]`)].find((element) => bare(element.dataset[kind]) === wanted);
}

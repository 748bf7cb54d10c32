// One thread of a forum, to read.

import { again, here } from "../api.js";
import { colour } from "../chart.js";
import { h } from "../dom.js";
import { address, moment, plural } from "../format.js";
import { markPassage, openAt } from "../found.js";
import { PAGE_SIZE, crumbs, empty, facts, heading, liveLink, pageLink, pager } from "../parts.js";
import { prose } from "../prose.js";

/** Turn the address of a hit into that of the part of its thread that has the post. False if there is none. */
async function locate(visit) {
  const { url, permalink, find, as_of } = visit.values;
  const unlessMissing = (error) => (error.status === 404 ? null : Promise.reject(error));
  const place = await visit.get("post", { url, permalink, text: find, as_of }).catch(unlessMissing);
  if (!place) return false;
  const { id, thread_url, index } = place;
  const changes = { post: id, thread_url, url: thread_url ? null : url, offset: index - (index % PAGE_SIZE) };
  history.replaceState(null, "", here({ ...changes, permalink: null }));
  Object.assign(visit.values, changes);
  return true;
}

export default async function (visit) {
  if (visit.values.url && !visit.values.post && !(await locate(visit))) {
    // The page has its words, even if they cannot be told apart as a post.
    history.replaceState(null, "", `/page${location.search}`);
    return again();
  }
  const { thread_url, url, as_of, offset, post } = visit.values;
  const posts = thread_url || url ? await visit.get("posts", { thread_url, url, as_of, offset }) : { items: [] };
  const above = crumbs(["What was learned", "/learned"], ["Threads", "/learned?tab=threads"]);
  if (!posts.items.length) return [above, heading("Thread"), empty("No posts are known here")];
  const { thread_title, board, thread_url: own } = posts.items[0];
  const authors = [...new Set(posts.items.map((post) => post.author))];
  const byId = new Map(posts.items.map((post) => [post.id, post]));

  const draw = ({ author, posted_at, position, parent, url, markdown }) =>
    h(
      "article.card.post",
      h("span.avatar", { "aria-hidden": "true", style: colour(authors.indexOf(author)) }, [...(author ?? "?")][0]),
      h(
        "div.top",
        facts(
          h("b", h("bdi", author ?? "Unknown")),
          posted_at && moment(posted_at),
          byId.has(parent) && `in reply to #${byId.get(parent).position}`,
        ),
        pageLink(url, `#${position}`, { as_of }),
      ),
      prose(markdown, { as_of }),
    );
  const about = facts(board && h("bdi", board), plural(posts.total, "post"), liveLink(own));
  const articles = posts.items.map(draw);
  const found = articles[posts.items.findIndex(({ id }) => id === post)];
  found?.classList.add("found");
  if (found) openAt(markPassage(found.querySelector(".prose"), visit.values) ?? found);
  const then = as_of ? ", as it was then." : ".";
  return h(
    "div.narrow",
    above,
    heading(thread_title || address(own), about),
    url && h("p.notice", "These are the posts on ", pageLink(url, "one page of the thread", { as_of }), then),
    articles,
    pager(posts),
  );
}

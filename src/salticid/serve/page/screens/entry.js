// Adding to the library, and changing, moving or removing one entry.

import { go, send, to } from "../api.js";
import { fill, h } from "../dom.js";
import { draftOf } from "../drafts.js";
import { action, check, field, form, input, submit } from "../forms.js";
import { card, heading, properties } from "../parts.js";
import { note, pathTo, picture } from "./library.js";

const LABELS = { url: "Address", title: "Title", report: "Report", image: "Picture", author: "Author" };

function dataUrl(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    Object.assign(reader, { onload: () => resolve(reader.result), onerror: () => reject(reader.error) });
    reader.readAsDataURL(file);
  });
}

const pick = (object, names) => Object.fromEntries(Object.entries(object).filter(([name]) => names.includes(name)));
const back = (collection) => to("/library", { collection });

const draft = draftOf(); // It also has the entry that the typing started from.

/** Change only these fields, and only if nobody has changed them since they were as in `seen`. */
function edit(seen, fields, into) {
  return send("PATCH", `library/${seen.id}`, { ...fields, into, was: pick(seen, Object.keys(fields)) });
}

async function remove({ id, parent }) {
  await send("DELETE", `library/${id}?recursive=true`);
  draft.drop();
  go(to("/library", { collection: parent, removed: id }));
}

/** What is saved where the form has something else, and the ways to settle that. `resolve` is given the fields. */
function conflict({ entry, fields: contested }, typed, situation, resolve, outcome) {
  const label = (name) => (name === "report" && entry.kind !== "report" ? "Note" : LABELS[name]);
  const shown = { ...entry, report: note(entry), image: picture(entry) };
  const hasTexts = contested.includes("report");
  const joined = Object.fromEntries(Object.entries(typed).filter(([name]) => !contested.includes(name)));
  if (hasTexts) joined.report = `${entry.report}\n\n${typed.report}`;
  return h(
    "div.notice.stack",
    { role: "alert" },
    h("p", "Nothing was saved: “", h("bdi", entry.title), `” ${situation}. It has:`),
    properties(contested.map((name) => [label(name), shown[name]])),
    h(
      "div.actions",
      action("button", hasTexts ? "Keep it, and add my text" : "Keep it", outcome, () => resolve(joined)),
      action("button", "Replace it with mine", outcome, () => resolve(typed)),
    ),
  );
}

export default async function (visit) {
  const { id, into, url } = visit.values;
  const kind = ["collection", "report"].find((known) => known === visit.values.kind) ?? "pointer";
  const entry = id ? await visit.get(`library/${Number(id)}`) : { kind, url, parent: into && Number(into) };
  const { path, items } = await visit.get("library", { collection: entry.parent, limit: 200 });
  const place = `/${path.map((above) => above.title).join("/")}`;
  const isStored = entry.image?.startsWith("data:");
  const [unsaved, dispute] = [draft.read(), h("div.outcome")];
  const seen = { ...entry, ...unsaved?.seen };

  /** The texts that differ from those that the form opened with. */
  const touched = () => texts.filter(({ name, value }) => value !== opened[name]);
  const typed = () => Object.fromEntries(touched().map(({ name, value }) => [name, value]));

  /** The fields that were changed, and the collection if that was. */
  async function changes() {
    const [{ link, collection, ...own }, { file, drop }] = [typed(), fields.elements];
    const image = file.files.length ? await dataUrl(file.files[0]) : (link ?? (drop?.checked ? "" : undefined));
    return [image === undefined ? own : { ...own, image }, collection === undefined ? undefined : `/${collection}`];
  }

  async function commit(request, own, into) {
    fill(dispute);
    try {
      const { parent } = await request;
      draft.drop();
      go(back(parent));
    } catch (error) {
      if (error.status === 404) throw new Error("It was removed meanwhile. Restore it from the trash, and save again.");
      if (!error.entry) throw error;
      const resolve = (settled) => commit(edit(error.entry, settled, into), own, into);
      fill(dispute, conflict(error, own, id ? "was changed meanwhile" : "is already there", resolve, outcome));
      dispute.querySelector("button").focus();
    }
  }

  async function save() {
    const [own, into] = await changes();
    const add = () => send("POST", "library", { kind, url: entry.url, ...own, into: into ?? entry.parent });
    await commit(id ? edit(seen, own, into) : add(), own, into);
  }

  const isPointer = entry.kind === "pointer";
  const isReport = entry.kind === "report";
  const outcome = h("div.outcome");
  const below = items.filter((one) => one.kind === "collection" && one.id !== entry.id);
  const fields = form(
    save,
    isPointer && field("Address", input("url", entry.url, { required: true, "data-first": true, inputmode: "url" })),
    field(
      "Title",
      input("title", entry.title, {
        required: !isPointer,
        "data-first": !isPointer,
        placeholder: isPointer && "The page’s own",
      }),
    ),
    field(
      isReport ? "Report" : "Note",
      h("textarea", { name: "report", rows: isReport ? 10 : 3, required: isReport }, entry.report),
    ),
    h(
      "div.fields",
      field(
        "In the collection",
        input("collection", place, { list: "collections" }),
        "A path, such as /Spiders/Eyes. It is made if need be.",
      ),
      field("Author", input("author", entry.author)),
    ),
    h(
      "datalist",
      { id: "collections" },
      below.map(({ title }) => h("option", { value: `${place.replace(/\/$/, "")}/${title}` })),
    ),
    h(
      "div.fields",
      field("Picture", input("file", null, { type: "file", accept: "image/*" })),
      field("Or its web address", input("link", isStored ? "" : entry.image)),
    ),
    isStored && check("drop", "Remove the present picture"),
    h(
      "div.actions",
      submit("Save"),
      h("a.button", { href: back(entry.parent), onclick: draft.drop }, "Cancel"),
      id && action("button.danger", "Remove", outcome, () => remove(entry)),
    ),
  );
  const texts = [...fields.elements].filter(({ name, type }) => name && type.startsWith("text"));
  const opened = Object.fromEntries(texts.map(({ name, value }) => [name, value]));
  for (const text of texts) text.value = unsaved?.typed[text.name] ?? text.value;
  fields.addEventListener("input", () => {
    const own = typed();
    fill(dispute); // Its buttons would save what the form held before.
    draft.keep({ typed: own, seen: pick(seen, Object.keys(own)) });
  });
  return h(
    "div.narrow",
    pathTo(path),
    heading(id ? `Edit a ${entry.kind}` : `Add a ${entry.kind}`),
    touched().length > 0 && h("p.notice", "This has what you typed before, which is not saved yet."),
    card(null, null, fields, dispute, outcome),
  );
}

// The fields that have to be filled before a control is used.

const FIELDS = `:is(textarea, input:not([type=hidden], [type=button], [type=submit], [type=reset], [type=image], [type=file],
  [type=checkbox], [type=radio], [type=color], [type=range])):not(:disabled, [readonly])`;
const FORM_RUNS = 8; // Pieces of text. A group of fields and buttons with more than this is a page, not a form.

// The fields that a button sends or that belong with a field: those of its form, or of a small group that acts as one.
function fieldsFor(box, action, fields) {
  const { element } = box;
  const isButton = element.matches("button, input:is([type=submit], [type=button], [type=image]), [role=button]");
  if (action !== "type" && !(action === "click" && isButton && !element.matches(DISCLOSURES))) return [];
  if (element.form && (action === "type" || element.type !== "button")) {
    return fields.filter((field) => field.element.form === element.form);
  }
  if (action === "type") return [box];
  const small = ancestorsOf(box).filter((above) => above.end - above.start <= FORM_RUNS);
  const within = (group) => fields.filter((field) => group.element.contains(field.element));
  return small.map(within).find((found) => found.length) ?? [];
}

function describeField({ element }, named) {
  const about = [...namesOf(element), element.id, element.autocomplete].join(" ");
  const example = element.list?.options[0]?.value || element.min || "";
  return { kind: element.type, about, example, named, filled: Boolean(element.value) };
}

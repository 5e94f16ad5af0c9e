// The pieces that pages are put together from.

import { button, form, notify } from "./actions.js";
import { fill, h } from "./dom.js";
import { number } from "./format.js";
import { address, go, kept } from "./router.js";
import { forPeople } from "./words.js";

const TABLE_ROWS = 50;
let lastId = 0;

export const heading = (title, about, ...actions) =>
  h("header.heading", h("", h(".title", h("h1", title), explainer()), h("p.muted", about)), h(".row", actions));

/** Writes each button's tooltip out under its label, as neither a finger nor a keyboard can hover. */
function explainer() {
  const { classList } = document.documentElement;
  const onchange = (event) => classList.toggle("explained", event.target.checked);
  const box = h("input", { type: "checkbox", role: "switch", checked: classList.contains("explained"), onchange });
  return h("label.tick.explainer", box, "Explain the buttons");
}

export const card = (title, body, ...actions) =>
  h("section.card", title && h("header", h("h2", title), h(".row", actions)), body);

export const empty = (title, text, ...more) => h(".empty", h("h2", title), h("p", text), more);

export const note = (...text) => h("p.muted.note", text);

export const problem = (error) => h("p.problem", { role: "alert" }, forPeople(error.message));

/** What the filters ask for, or else what is wrong with them, so that their form stays on the page. */
export const unlessRefused = (results) =>
  results.catch((error) => ([400, 404, 413].includes(error.status) ? problem(error) : Promise.reject(error)));

export const badge = (text, tone = "") => h(`span.badge.${tone}`, text);

export const verdict = (ok, good, bad) => badge(ok ? good : bad, ok ? "good" : "bad");

export const link = (text, page, parameters) => h("a", { href: address(page, parameters) }, text);

export const facts = (pairs) =>
  h(
    "dl.facts",
    Object.entries(pairs).map(([name, value]) => value && [h("dt", name), h("dd", value)]),
  );

/** `entries` are [label, page, parameters]. */
export function tabs(current, entries) {
  const tab = ([label, page, parameters]) =>
    h("a", { href: address(page, parameters), "aria-current": label === current && "page" }, label);
  return h("nav.tabs", { "aria-label": "Views" }, entries.map(tab));
}

/** The view that the address names, or else the first, and tabs for them all that keep the other `parameters`. */
export function views(page, names, wanted, parameters = {}) {
  const view = names.includes(wanted.view) ? wanted.view : names[0];
  const entries = names.map((name) => [name, page, { view: name, ...parameters }]);
  return [view, tabs(view, entries)];
}

/** `columns` maps each heading to a function that gives a row's cell. A row is known by its first cell. */
export function table(rows, columns, otherwise) {
  if (!rows.length) return otherwise;
  const names = Object.keys(columns);
  const line = (row) => {
    const cells = names.map((name) => h("td", { "data-label": name }, h("", columns[name](row))));
    return h("tr", { "data-key": cells[0].textContent }, cells);
  };
  const body = h("tbody");
  const showUpTo = (count) => {
    body.append(...rows.slice(body.rows.length, count).map(line));
    kept.set(names.join(), count);
    more.hidden = body.rows.length === rows.length;
  };
  const more = button(`Show more of ${number(rows.length)}`, () => showUpTo(body.rows.length + TABLE_ROWS), "more");
  showUpTo(kept.get(names.join()) ?? TABLE_ROWS);
  const headings = names.map((name) => h(name ? "th" : "td", name));
  return h(".tabular", h("table", h("thead", h("tr", headings)), body), more);
}

/** With `suggestions`, they are offered as one types. */
export function field(label, name, { suggestions, ...attributes } = {}) {
  const list = suggestions && `suggestions-${++lastId}`;
  const options = suggestions?.map((value) => h("option", { value }));
  const input = h("input", { name, autocomplete: "off", list, ...attributes });
  return h("label.field", h("span", label), input, list && h("datalist", { id: list }, options));
}

export const hidden = (name, value) => h("input", { type: "hidden", name, value });

export const textArea = (label, name, text, attributes = {}) =>
  h("label.field", h("span", label), h("textarea", { name, rows: 5, ...attributes }, text));

export const tick = (label, name, checked) =>
  h("label.tick", h("input", { type: "checkbox", name, checked: Boolean(checked) }), h("span", label));

/** An option is a value, or [value, label, what it means]. A `chosen` value that is not among them is added. */
export function choice(label, name, options, chosen) {
  const entries = options.map((each) => [each].flat());
  if (chosen && !entries.some(([value]) => value === chosen)) entries.push([chosen]);
  const option = ([value, text = value]) => Object.assign(h("option", { selected: value === chosen }, text), { value });
  const meaning = h("small");
  const onchange = () => fill(meaning, entries[select.selectedIndex]?.[2]);
  const select = h("select", { name, onchange }, entries.map(option));
  onchange();
  return h("label.field", h("span", label), select, meaning);
}

export function choose(select, value) {
  select.value = value;
  select.dispatchEvent(new Event("change"));
}

/** A control that is put away sends no value. */
export function offer(control, isOffered) {
  control.disabled = control.closest("label").hidden = !isOffered;
}

export const orAny = (options) => [["", "Any"], ...options];

/** A form whose values become the page's parameters, so that a view can be linked to and gone back to. */
export const filters = (page, ...children) => form(".filters", (values) => go(page, values), children);

export function searchBox(name, value, label, verb = "Search", suggestions = undefined) {
  const box = field(label, name, { type: "search", value, placeholder: label, suggestions });
  return h(".row.search", box, h("button.primary", verb));
}

const step = (label, page, parameters) => h("a.button", { href: address(page, parameters) }, label);

export const pager = (page, parameters, next) =>
  h(
    ".row.end",
    parameters.cursor && step("Back to the newest", page, { ...parameters, cursor: "" }),
    next && step("Older", page, { ...parameters, cursor: next }),
  );

export const offsetIn = (parameters) => Math.max(parseInt(parameters.offset) || 0, 0);

export function offsetPager(page, parameters, size, more) {
  const offset = offsetIn(parameters);
  return h(
    ".row.end",
    offset > 0 && step("Previous", page, { ...parameters, offset: Math.max(offset - size, 0) }),
    more && step("Next", page, { ...parameters, offset: offset + size }),
  );
}

export function command(text) {
  const code = h("code", text);
  const copy = async () => {
    getSelection().selectAllChildren(code);
    // A page that came over plain HTTP from another host has no clipboard.
    if (!navigator.clipboard) return notify("The text is selected: copy it with your keyboard.");
    await navigator.clipboard.writeText(text);
    fill(copier, "Copied");
  };
  const copier = button("Copy", copy);
  return h(".command", code, copier);
}

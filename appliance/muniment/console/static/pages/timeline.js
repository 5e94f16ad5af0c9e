import { call } from "../api.js";
import { h } from "../dom.js";
import { DAY_MS, day, memories } from "../format.js";
import { card, choice, empty, field, filters, heading, offsetIn, offsetPager, orAny, unlessRefused } from "../parts.js";
import { groupIds } from "../rights.js";
import { memoryList, memoryTabs } from "../rows.js";
import { KINDS } from "../words.js";

const LIMIT = 30;
const dayNumber = (time) => Math.floor(new Date(time) / DAY_MS);

export default async function timeline(wanted) {
  const { as_of, kind, group_id, user_id } = wanted;
  const [{ groups }, { users }, page] = await Promise.all([
    call("list_groups"),
    call("list_facets"),
    unlessRefused(call("get_timeline", { as_of, kind, group_id, user_id, offset: offsetIn(wanted), limit: LIMIT })),
  ]);
  return [
    heading("Memory", "By when things happened. Go back to a day to see what was true then."),
    memoryTabs("Timeline"),
    controls(wanted, groups, Object.keys(users), page.earliest),
    page instanceof Element ? page : entries(page, wanted),
  ];
}

function entries({ memories: rows, total, earliest }, wanted) {
  if (!total && earliest) return card(null, empty("Nothing held then", "Choose a later day."));
  if (!total && (wanted.kind || wanted.group_id || wanted.user_id)) {
    return card(null, empty("Nothing found", "Try fewer filters."));
  }
  if (!total) return card(null, empty("No memories here", "They appear by the day that they are about."));
  const days = [...Map.groupBy(rows, (row) => row.metadata.event_date)];
  const entry = ([date, rows]) => h("li", h("h3", day(date)), memoryList(rows));
  return [
    card(
      `${memories(total)} ${wanted.as_of ? `held on ${day(wanted.as_of)}` : "now"}`,
      h("ol.timeline", days.map(entry)),
    ),
    offsetPager("timeline", wanted, LIMIT, offsetIn(wanted) + LIMIT < total),
  ];
}

function controls(wanted, groups, users, earliest) {
  const today = dayNumber(Date.now());
  const chosen = dayNumber(wanted.as_of) || today;
  const slider = h("input", {
    type: "range",
    name: "day",
    "aria-label": "As of, by day",
    min: Math.min(dayNumber(earliest ?? Date.now()), today - 1),
    max: today,
    value: chosen,
    "aria-valuetext": day(chosen * DAY_MS),
    oninput: () => (form.elements.as_of.valueAsNumber = slider.valueAsNumber * DAY_MS),
    onchange: () => form.requestSubmit(),
  });
  const form = filters(
    "timeline",
    h(
      ".fields",
      field("True on (UTC)", "as_of", { type: "date", value: wanted.as_of }),
      choice("Kind", "kind", orAny(KINDS), wanted.kind),
      choice("Group", "group_id", orAny(groupIds(groups)), wanted.group_id),
      field("Person", "user_id", { value: wanted.user_id, suggestions: users }),
      h("button.primary", "Show"),
    ),
    earliest && [slider, h(".axis", h("span", day(earliest)), h("span", "Today"))],
  );
  form.addEventListener("formdata", (event) => event.formData.delete("day"));
  return form;
}

// Shows the page that the fragment names: `#/memory?query=deploys`.

import { fill, h } from "./dom.js";
import { place } from "./place.js";
import { may } from "./rights.js";
import { forPeople } from "./words.js";

export const main = h("main", { tabindex: -1 });

/** What a page keeps from one drawing to the next, until the address changes. */
export const kept = new Map();

let pages, newest, focused;

export function route(table) {
  pages = table;
}

export function address(page, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)).toString();
  return `#/${page}${query && "?"}${query}`;
}

export function go(page, parameters) {
  const target = address(page, parameters);
  if (location.hash === target) refresh();
  else location.hash = target;
}

/** Draw the current page afresh. The old one stays until the new one is whole. */
export async function refresh({ quietly } = {}) {
  const [, named, query] = location.hash.match(/^#\/(\w+)\??(.*)/) ?? [];
  const name = Object.hasOwn(pages, named) ? named : "overview";
  const mine = (newest = Symbol());
  if (main.dataset.address !== location.hash) kept.clear();
  markMenu(name);
  if (!quietly) main.ariaBusy = "true";
  const content = await draw(pages[name], Object.fromEntries(new URLSearchParams(query))).catch(failed);
  if (mine === newest) show(name, content);
}

/** Redraw a page of such a freshness, unless something is under way on it. */
export function refreshIfStale(...freshnesses) {
  const isBusy = document.querySelector('dialog, [aria-busy="true"], main :active');
  if (!isBusy && freshnesses.includes(pages[main.dataset.page]?.freshness)) refresh({ quietly: true });
}

export function clear() {
  newest = focused = undefined;
  main.dispatchEvent(new Event("leave"));
  kept.clear();
  fill(main);
  delete main.dataset.page;
  delete main.dataset.address;
}

async function draw(page, parameters) {
  if (!may(page.needs)) throw Object.assign(new Error(`${page.title} is for admins.`), { status: 403 });
  return page.draw(parameters);
}

function show(name, content) {
  const isSameView = main.dataset.address === location.hash;
  const isSamePage = main.dataset.page === name;
  const isElsewhere = document.activeElement?.closest(".side, dialog");
  const former = place(main, focused);
  main.dispatchEvent(new Event("leave"));
  fill(main, content);
  if (isSameView) former.restore();
  else scrollTo(0, 0);
  if (!isSameView || !isElsewhere) {
    const target = isSameView ? former.focus() : isSamePage && former.field();
    (target || main).focus({ preventScroll: true });
  }
  Object.assign(main.dataset, { page: name, address: location.hash });
  main.dispatchEvent(new Event("shown"));
  main.ariaBusy = "false";
}

function markMenu(name) {
  document.title = `${pages[name].title} · Muniment`;
  for (const link of document.querySelectorAll(".menu a")) {
    link.ariaCurrent = link.hash === address(pages[name].under ?? name) ? "page" : null;
  }
}

function remedy({ silent, status }) {
  const doctor = h("code", "muniment doctor");
  if (silent) return h("p", "This page will come back by itself. To see what is wrong, run ", doctor, " at its host.");
  if ([400, 403, 404].includes(status)) return h("a.button", { href: address("overview") }, "Go to the overview");
  return h("button", { onclick: () => refresh() }, "Try again");
}

function failed(error) {
  const title = h("h1", "This page could not be shown");
  return h(".empty.failed", { role: "alert" }, title, h("p", forPeople(error.message)), remedy(error));
}

main.addEventListener("focusin", (event) => (focused = event.target));

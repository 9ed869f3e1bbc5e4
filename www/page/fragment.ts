// The page's state in the URL fragment, which no server sees.
//
// A link opens a visit. An in-page anchor adds a history entry to the same visit, so Back from it scrolls and no more.

import type { Input } from "../calculator/main.js";

const VERSION = 1;
/** Browsers ignore or refuse rapid history changes, so the last one is made again after this long. */
const RETRY_MS = 1000;
/** Longer than a heavy redraw takes, and shorter than a hand takes to reach the address bar. */
const SOON_MS = 150;

/** What a history entry holds beside its address. It outlasts a reload. */
interface Mark {
  visit: number;
  /** The calculator's inputs as they were typed. The fragment has only their values. */
  inputs?: Input[];
}

export interface Link {
  state: URLSearchParams;
  inputs: Input[] | undefined;
  /** A link from a newer release has an empty state. */
  isNewer: boolean;
}

type Values = Record<string, string | undefined>;

let state = new URLSearchParams();
/** What belongs in the address bar and in its history entry. */
let current = { hash: "", mark: { visit: 0 } as Mark };
/** Each visit as it was left, which an earlier entry of it does not know. */
const visits = new Map<number, typeof current>();
const watchers: ((address: string) => void)[] = [];
let nextShowing: number | undefined;

const isState = (hash: string): boolean => /[=&]|^#compact$/.test(hash);
const page = (): string => location.href.split("#")[0] ?? "";

function showAfter(milliseconds: number): void {
  clearTimeout(nextShowing);
  nextShowing = setTimeout(show, milliseconds);
}

function show(): void {
  showAfter(RETRY_MS);
  try {
    history.replaceState(current.mark, "", page() + current.hash);
    if (location.hash === current.hash) clearTimeout(nextShowing);
  } catch {
    // The timer tries again.
  }
}

function tellWatchers(): void {
  for (const watcher of watchers) watcher(`${page()}#${state}`);
}

/** Calls back with the address of the state, whenever that changes. */
export function watchAddress(watcher: (address: string) => void): void {
  watchers.push(watcher);
}

function change(values: Values, inputs?: Input[]): void {
  for (const [name, value] of Object.entries({ ...values, lang: document.documentElement.lang })) {
    if (value === undefined) state.delete(name);
    else state.set(name, value);
  }
  current.hash = `#${state}`;
  current.mark = { ...current.mark, ...(inputs && { inputs }) };
}

/** Sets or, with undefined, removes parts of the state. The page's language goes with it. */
export function store(values: Values, inputs?: Input[]): void {
  change(values, inputs);
  show();
  tellWatchers();
}

/** As `store`, but the address bar follows a moment later. Rewriting it keeps the browser busy for a frame or more. */
export function storeSoon(values: Values): void {
  change(values);
  showAfter(SOON_MS);
  tellWatchers();
}

function openVisit(): Link {
  clearTimeout(nextShowing);
  const mark: Mark = history.state ?? { visit: Math.random() };
  const earlier = visits.get(mark.visit);
  current = earlier ?? { hash: isState(location.hash) ? location.hash : "", mark };
  visits.set(mark.visit, current);
  if (earlier) show();
  else history.replaceState(mark, "");

  const linked = new URLSearchParams(current.hash.slice(1));
  const isNewer = linked.has("v") && linked.get("v") !== String(VERSION);
  state = isNewer ? new URLSearchParams() : linked;
  tellWatchers();
  return { state, inputs: current.mark.inputs, isNewer };
}

/** Calls back now, and whenever a link or the history brings another visit. */
export function follow(apply: (link: Link) => void): void {
  addEventListener("hashchange", () => {
    const mark: Mark | null = history.state;
    const isSameVisit = mark ? mark.visit === current.mark.visit : location.hash && !isState(location.hash);
    // By now the browser has scrolled to an anchor, and the state can have its place back.
    if (isSameVisit) show();
    else apply(openVisit());
  });
  apply(openVisit());
}

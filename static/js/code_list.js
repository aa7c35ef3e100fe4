// A report's codes while they are being chosen. Each row has a node for some or all axes, and one row is marked.
// A list never changes, so that an earlier one can be gone back to. With one code a report, there is one row.

import { gettext } from "./translation.js";
import { config } from "./work.js";

export const isBlank = (row) => !Object.keys(row).length;

export function wholeCode(row) {
  if (!config.axes.every((axis) => row[axis])) return "";
  return config.acr ? `${row.anatomy.node}.${row.pathology.node.slice(1)}` : row.code.node;
}

/** The code, or as much of it as has been chosen. */
export function digits(row) {
  if (!config.acr) return wholeCode(row) || "__";
  return `${row.anatomy?.node ?? "__"}.${row.pathology?.node.slice(1) ?? "__"}`;
}

export class CodeList {
  constructor(rows, place = 0) {
    this.rows = rows.length ? rows : [{}];
    this.place = Math.max(0, Math.min(place, this.rows.length - 1));
  }

  get marked() {
    return this.rows[this.place];
  }

  get codes() {
    return [...new Set(this.rows.map(wholeCode).filter(Boolean))];
  }

  /** As the server stores it. */
  get answer() {
    return this.codes.join(config.separator);
  }

  /** A row with only one side of an ACR code. */
  get unfinished() {
    return this.rows.find((row) => !isBlank(row) && !wholeCode(row));
  }

  /** The marked row, and the others for which `keeps` holds. */
  only(keeps) {
    const rows = this.rows.filter((row) => row === this.marked || keeps(row));
    return new CodeList(rows, rows.indexOf(this.marked));
  }

  marking(place) {
    return new CodeList(this.rows, place).only((row) => !isBlank(row));
  }

  replacing(row) {
    const rows = this.rows.map((each) => (each === this.marked ? row : each));
    return new CodeList(rows, this.place);
  }

  withoutRepeats() {
    return this.only((row) => !wholeCode(row) || wholeCode(row) !== wholeCode(this.marked));
  }

  adding(row = {}) {
    const rows = [...this.rows.filter((each) => !isBlank(each)), row];
    return new CodeList(rows, rows.length - 1);
  }

  removing(place = this.place) {
    const rows = this.rows.filter((row) => row !== this.rows[place]);
    return new CodeList(rows, place);
  }

  toggling(row) {
    const place = this.rows.map(wholeCode).indexOf(wholeCode(row));
    return place < 0 ? this.adding(row) : this.removing(place);
  }

  moving(to) {
    if (to < 0 || to >= this.rows.length || isBlank(this.marked)) return this;
    const rows = this.rows.filter((row) => row !== this.marked);
    rows.splice(to, 0, this.marked);
    return new CodeList(rows, to);
  }
}

function element(tag, className, textContent) {
  return Object.assign(document.createElement(tag), { className, textContent });
}

/** `whenBlank` is what a row says in which nothing is chosen. */
export function drawList(within, list, whenBlank) {
  const items = list.rows.map((row, place) => {
    const item = document.createElement("li");
    const titles = config.axes.map((axis) => row[axis]?.titles.split(" › ").at(-1)).filter(Boolean);
    item.append(element("b", "code", digits(row)), element("span", "", titles.join(" · ") || whenBlank));
    if (place === 0 && list.rows.length > 1) item.append(element("small", "muted", gettext("Main code")));
    item.setAttribute("aria-current", place === list.place);
    item.dataset.place = place;
    return item;
  });
  within.replaceChildren(...items);
  items[list.place].scrollIntoView({ block: "nearest" });
}

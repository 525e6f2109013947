"use strict";

/** A new element. Its text is never parsed, so a file's name cannot become markup. */
function element(tag, text = "", attributes = {}) {
  const made = document.createElement(tag);
  made.textContent = text;
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

const STATUS_WORDS = {only_a: "removed", only_b: "added", limit: "not converged"};
const statusWord = (status) => STATUS_WORDS[status] ?? status;

/** The results that pass the filter. Only the rows in sight exist, so any number stay quick. */
class ResultList {
  static ROW_HEIGHT = 28;

  /** `onSelect` gets the chosen result, or undefined if none is listed. */
  constructor(scroller, onSelect) {
    this.scroller = scroller;
    this.rows = scroller.firstElementChild;
    this.onSelect = onSelect;
    this.items = [];
    this.index = 0;
    scroller.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(scroller);
    scroller.addEventListener("click", (event) => {
      const row = event.target.closest(".row");
      if (row) this.select(Number(row.dataset.index));
    });
  }

  /** Stays on `wanted` if it is among them. */
  show(items, wanted = this.items[this.index]) {
    this.items = items;
    this.rows.style.height = `${items.length * ResultList.ROW_HEIGHT}px`;
    this.select(items.indexOf(wanted));
  }

  select(index) {
    this.index = Math.max(0, Math.min(index, this.items.length - 1));
    const top = this.index * ResultList.ROW_HEIGHT;
    const least = top + ResultList.ROW_HEIGHT - this.scroller.clientHeight;
    this.scroller.scrollTop = Math.min(top, Math.max(least, this.scroller.scrollTop));
    this.draw();
    this.onSelect(this.items[this.index]);
  }

  move(rows) {
    this.select(this.index + rows);
  }

  get rowsInSight() {
    return Math.ceil(this.scroller.clientHeight / ResultList.ROW_HEIGHT);
  }

  draw() {
    const first = Math.floor(this.scroller.scrollTop / ResultList.ROW_HEIGHT);
    const inSight = this.items.slice(first, first + this.rowsInSight + 1);
    this.rows.replaceChildren(...inSight.map((item, offset) => this.row(item, first + offset)));
    this.scroller.setAttribute("aria-activedescendant", `row-${this.index}`);
  }

  row(item, index) {
    const row = element("div", "", {
      "id": `row-${index}`,
      "class": "row",
      "role": "option",
      "title": item.name,
      "aria-selected": index === this.index,
      "data-index": index,
    });
    row.style.top = `${index * ResultList.ROW_HEIGHT}px`;
    row.style.height = `${ResultList.ROW_HEIGHT}px`;
    const name = element("span", "", {class: "name"});
    name.append(element("bdi", item.name, {dir: "ltr"}));
    const figure = item.figure ?? statusWord(item.status);
    row.append(name, element("span", figure, {"class": "figure", "data-status": item.status}));
    return row;
  }
}

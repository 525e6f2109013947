"use strict";

// results.js defines RESULTS: {problems, items}. The items come worst first, each as
// {name, status, text, figure?, notes?, boxes?, frame?, images?}, where `images` has the address of
// any of: a, b, difference, picture, plot, output.

const byId = (id) => document.getElementById(id);
const PASSING = ["same", "within", "converged"];
const PAN_STEP = 80;

/** The views that an item's images allow, each with the name on its button. */
function viewsOf({images = {}, frame}) {
  const inFrame = frame === undefined ? "" : `, frame ${frame}`;
  const a = {url: images.a, label: `A (before)${inFrame}`};
  const b = {url: images.b, label: `B (after)${inFrame}`};
  const single = (name, url, label) => ({name, kind: "single", layers: [{url, label}]});
  const pair = [
    {name: "Slider", kind: "slider", layers: [a, b], aligned: true},
    {name: "Blink", kind: "blink", layers: [a, b], aligned: true},
  ];
  const alone = [single("Before", a.url, a.label), single("After", b.url, b.label)];
  return [
    ...(a.url && b.url ? pair : alone),
    {...single("Difference", images.difference, "Every difference, by size"), aligned: true},
    single("Picture", images.picture, "As written by -o"),
    single("Plot", images.plot, "Change at each state or frame"),
    single("Last state", images.output, "Last state"),
  ].filter((view) => view.layers[0].url);
}

class Report {
  constructor({items, problems}) {
    this.items = items;
    this.viewer = new Viewer(byId("canvas"),
        () => (byId("zoom").textContent = `${Number((this.viewer.zoom * 100).toPrecision(4))}%`),
        (pixel) => (byId("place").textContent = pixel ? `${pixel.x},${pixel.y}` : ""));
    this.list = new ResultList(byId("list"), (item) => this.showItem(item));
    this.showVerdict(problems);
    this.addStatusButtons();
    this.listen();
    this.followAddress();
  }

  showVerdict(problems) {
    const judged = this.items.filter((item) => item.status !== "skipped");
    const failed = judged.filter((item) => !PASSING.includes(item.status)).length;
    const total = judged.length;
    const verdict = problems.length > 0 ? "incomplete" :
        failed > 0 ? `${failed} of ${total} failed` : `${total} passed`;
    byId("verdict").textContent = verdict;
    byId("verdict").dataset.status = problems.length + failed > 0 ? "error" : "same";
    byId("problems").replaceChildren(...problems.map((text) => element("li", text)));
    document.title = `pxcmp: ${verdict}`;
  }

  addStatusButtons() {
    const counts = new Map();
    for (const {status} of this.items) counts.set(status, (counts.get(status) ?? 0) + 1);
    this.listed = new Set(counts.keys());
    if (counts.size > 1) this.listed.delete("same");
    for (const [status, count] of counts) {
      const button = element("button", `${count} ${statusWord(status)}`, {"data-status": status});
      button.addEventListener("click", () => {
        if (!this.listed.delete(status)) this.listed.add(status);
        this.applyFilter();
      });
      byId("statuses").append(button);
    }
  }

  /** The address ends in the chosen item's number, so that it can be sent to someone. */
  followAddress() {
    const item = this.items[location.hash.slice(1)];
    if (item) this.listed.add(item.status);
    this.applyFilter(item);
  }

  applyFilter(wanted) {
    for (const button of byId("statuses").children) {
      button.setAttribute("aria-pressed", this.listed.has(button.dataset.status));
    }
    const words = byId("filter").value.toLowerCase().split(/\s+/);
    const matches = (text) => words.every((word) => text.includes(word));
    this.list.show(this.items.filter(({status, name, other = ""}) =>
      this.listed.has(status) && matches(`${name} ${other}`.toLowerCase())), wanted);
  }

  showItem(item) {
    byId("count").textContent = item ? `${this.list.index + 1} of ${this.list.items.length}` : "";
    if (item && item === this.item) return;
    this.item = item;
    byId("name").textContent = item?.name ?? "Nothing to list";
    byId("text").textContent = item?.text ?? "";
    byId("notes").replaceChildren(...(item?.notes ?? []).map((text) => element("li", text)));
    byId("boxes-label").hidden = byId("next-change").hidden = !item?.boxes;
    if (item) history.replaceState(null, "", `#${this.items.indexOf(item)}`);

    this.views = viewsOf(item ?? {});
    byId("tools").hidden = this.views.length === 0;
    byId("views").replaceChildren(...this.views.map((view, index) => {
      const button = element("button", view.name);
      button.addEventListener("click", () => this.chooseView(index));
      return button;
    }));
    this.showView(this.views.find((view) => view.name === this.favourite) ?? this.views[0], false);
  }

  chooseView(index) {
    const view = this.views[index];
    if (!view) return;
    this.favourite = view.name;
    this.showView(view, Boolean(view.aligned && this.view.aligned));
  }

  showView(view, keepsPlace) {
    this.view = view;
    for (const button of byId("views").children) {
      button.setAttribute("aria-pressed", button.textContent === view.name);
    }
    this.viewer.show(view, this.item?.boxes ?? [], keepsPlace);
  }

  listen() {
    const {viewer} = this;
    byId("filter").addEventListener("input", () => this.applyFilter());
    byId("zoom").addEventListener("click", () => viewer.fit());
    byId("zoom-in").addEventListener("click", () => viewer.zoomStep(1));
    byId("zoom-out").addEventListener("click", () => viewer.zoomStep(-1));
    byId("next-change").addEventListener("click", () => viewer.nextBox());
    byId("boxes").addEventListener("change", ({target}) => {
      viewer.showsBoxes = target.checked;
      viewer.draw();
    });
    addEventListener("hashchange", () => this.followAddress());
    // After a click, the space bar should flip the images and not press the button again.
    addEventListener("click", ({target, detail}) => {
      if (detail > 0 && target !== byId("filter")) byId("list").focus();
    });
    addEventListener("keydown", (event) => {
      const action = event.ctrlKey || event.metaKey || event.altKey ? null : this.actionFor(event);
      if (!action) return;
      event.preventDefault();
      action();
    });
  }

  actionFor({key, shiftKey, target}) {
    const {list, viewer} = this;
    const moves = {
      ArrowDown: () => list.move(1),
      ArrowUp: () => list.move(-1),
      PageDown: () => list.move(list.rowsInSight - 1),
      PageUp: () => list.move(1 - list.rowsInSight),
    };
    const leaveFilter = () => byId("list").focus();
    if (target === byId("filter")) return {...moves, Enter: leaveFilter, Escape: leaveFilter}[key];
    if (key === " " && target.matches("button, input")) return null;
    const pan = {ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1]}[key];
    if (shiftKey && pan) return () => viewer.pan(pan[0] * PAN_STEP, pan[1] * PAN_STEP);
    if (/^[1-4]$/.test(key)) return () => this.chooseView(key - 1);
    return {
      ...moves,
      "j": moves.ArrowDown,
      "k": moves.ArrowUp,
      "Home": () => list.select(0),
      "End": () => list.select(Infinity),
      "ArrowLeft": () => viewer.slide(-0.1),
      "ArrowRight": () => viewer.slide(0.1),
      " ": () => viewer.flipByHand(),
      "n": () => viewer.nextBox(),
      "+": () => viewer.zoomStep(1),
      "=": () => viewer.zoomStep(1),
      "-": () => viewer.zoomStep(-1),
      "0": () => viewer.fit(),
      "/": () => byId("filter").focus(),
    }[key];
  }
}

new Report(RESULTS);

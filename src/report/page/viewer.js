"use strict";

/**
 * Draws one result's images, zoomed and panned together. It never reads their pixels, which a
 * browser forbids for a page opened from disk.
 *
 * A view is {kind, layers}: "slider" and "blink" have two layers, and "single" has one. A layer is
 * {url, label}. With `aligned`, a view is in the coordinates of the boxes.
 */
class Viewer {
  static MAX_ZOOM = 128;
  static GRID_ZOOM = 12;
  static BLINK_MS = 450;
  static GRIP = 14;
  static MARK = "#00a2ff";

  /** `onDraw` is called after each drawing, and `onPoint` with the pixel under the pointer. */
  constructor(canvas, onDraw, onPoint) {
    Object.assign(this, {canvas, onDraw, onPoint, context: canvas.getContext("2d")});
    Object.assign(this, {images: [], boxes: [], showsBoxes: true, split: 0.5, shown: 0});
    // The top left of the images is at (x, y) on the canvas. While `fitted`, these follow its size.
    Object.assign(this, {zoom: 1, x: 0, y: 0, fitted: true});
    this.checks = this.context.createPattern(Viewer.checkerboard(), "repeat");
    new ResizeObserver(() => this.draw()).observe(canvas);
    this.followPointer();
  }

  static checkerboard() {
    const tile = Object.assign(document.createElement("canvas"), {width: 16, height: 16});
    const context = tile.getContext("2d");
    context.fillStyle = "#fff";
    context.fillRect(0, 0, 16, 16);
    context.fillStyle = "#ddd";
    context.fillRect(0, 0, 8, 8);
    context.fillRect(8, 8, 8, 8);
    return tile;
  }

  /** What was there stays until the new images have loaded, so nothing flashes. */
  async show(view, boxes, keepsPlace) {
    const request = (this.request = Symbol());
    this.canvas.setAttribute("aria-busy", true);
    this.fitsNext ||= !keepsPlace;
    const images = await Promise.all((view?.layers ?? []).map(({url}) => new Promise((resolve) => {
      const image = new Image();
      image.onload = () => resolve(image);
      image.onerror = () => resolve(null);
      image.src = url;
    })));
    if (request !== this.request) return;

    this.fitted ||= this.fitsNext;
    Object.assign(this, {view, images, boxes, shown: 0, boxIndex: -1, fitsNext: false});
    clearInterval(this.blinker);
    if (view?.kind === "blink") this.blinker = setInterval(() => this.flip(), Viewer.BLINK_MS);
    this.draw();
    this.canvas.setAttribute("aria-busy", false);
  }

  get size() {
    const largest = (side) => Math.max(1, ...this.images.map((image) => image?.[side] ?? 0));
    return {width: largest("naturalWidth"), height: largest("naturalHeight")};
  }

  flip() {
    this.shown = 1 - this.shown;
    this.draw();
  }

  /** Shows the other image, and leaves it there. */
  flipByHand() {
    clearInterval(this.blinker);
    this.split = this.split > 0.5 ? 0 : 1;
    this.flip();
  }

  slide(by) {
    this.split = Math.max(0, Math.min(1, this.split + by));
    this.draw();
  }

  fit() {
    this.fitted = true;
    this.draw();
  }

  pan(byX, byY) {
    Object.assign(this, {x: this.x + byX, y: this.y + byY, fitted: false});
    this.draw();
  }

  /** The point (x, y) of the canvas stays where it is. */
  zoomBy(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const least = Math.min(1, this.zoomToHold(this.size) / 2);
    const change = Math.max(least, Math.min(Viewer.MAX_ZOOM, this.zoom * factor)) / this.zoom;
    this.zoom *= change;
    this.pan((this.x - x) * (change - 1), (this.y - y) * (change - 1));
  }

  /** To the next power of two, at which all pixels have one size. */
  zoomStep(direction) {
    const power = Math.log2(this.zoom) * direction;
    this.zoomBy(2 ** ((Math.floor(power + 1e-6) + 1) * direction) / this.zoom);
  }

  nextBox() {
    if (!this.view?.aligned || this.boxes.length === 0) return;
    this.boxIndex = (this.boxIndex + 1) % this.boxes.length;
    const [x, y, width, height] = this.boxes[this.boxIndex];
    const margin = 12;
    this.centre({x: x - margin, y: y - margin, width: width + 2 * margin, height: height + 2 * margin});
    this.split = 0.5;
    this.pan(0, 0);
  }

  zoomToHold({width, height}) {
    const zoom = Math.min(this.canvas.clientWidth / width, this.canvas.clientHeight / height);
    return zoom < 1 ? zoom : Math.min(Math.floor(zoom), Viewer.MAX_ZOOM);
  }

  centre(area) {
    this.zoom = this.zoomToHold(area);
    this.x = Math.round(this.canvas.clientWidth / 2 - (area.x + area.width / 2) * this.zoom);
    this.y = Math.round(this.canvas.clientHeight / 2 - (area.y + area.height / 2) * this.zoom);
  }

  /** The divider's column on the canvas. It travels across the part of the images in sight. */
  get track() {
    const left = Math.max(0, this.x);
    const width = Math.min(this.canvas.clientWidth, this.x + this.size.width * this.zoom) - left;
    return {left, width: Math.max(1, width), divider: Math.round(left + width * this.split)};
  }

  followPointer() {
    const {canvas} = this;
    // While all of the image is in sight there is nothing to pan, so any drag slides.
    const slides = ({offsetX}) => this.view?.kind === "slider" &&
        (this.fitted || Math.abs(offsetX - this.track.divider) < Viewer.GRIP);
    const slideTo = ({offsetX}) =>
      this.slide((offsetX - this.track.left) / this.track.width - this.split);
    let drag;
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      drag = {slides: slides(event), x: event.offsetX, y: event.offsetY};
      if (drag.slides) slideTo(event);
    });
    canvas.addEventListener("lostpointercapture", () => (drag = undefined));
    canvas.addEventListener("pointermove", (event) => {
      const {offsetX: x, offsetY: y} = event;
      if (drag?.slides) slideTo(event);
      else if (drag) this.pan(x - drag.x, y - drag.y);
      if (drag) Object.assign(drag, {x, y});
      canvas.style.cursor = drag?.slides ?? slides(event) ? "ew-resize" : "grab";
      this.onPoint(this.pixelAt(x, y));
    });
    canvas.addEventListener("pointerleave", () => this.onPoint());
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoomBy(2 ** (-event.deltaY / 240), event.offsetX, event.offsetY);
    }, {passive: false});
  }

  pixelAt(canvasX, canvasY) {
    const x = Math.floor((canvasX - this.x) / this.zoom);
    const y = Math.floor((canvasY - this.y) / this.zoom);
    return x >= 0 && y >= 0 && x < this.size.width && y < this.size.height ? {x, y} : undefined;
  }

  draw() {
    const {canvas, context, view} = this;
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    context.scale(devicePixelRatio, devicePixelRatio);
    if (!view) return;
    if (this.fitted) this.centre({x: 0, y: 0, ...this.size});

    const divider = view.kind === "slider" ? this.track.divider : undefined;
    if (divider === undefined) {
      this.drawLayer(view.kind === "blink" ? this.shown : 0, 0, canvas.clientWidth);
    } else {
      this.drawLayer(0, 0, divider);
      this.drawLayer(1, divider, canvas.clientWidth);
    }
    if (this.zoom >= Viewer.GRID_ZOOM) this.drawGrid();
    if (this.showsBoxes && view.aligned) this.drawBoxes();
    if (divider !== undefined) this.drawDivider(divider);
    this.onDraw();
  }

  /** Between two columns of the canvas, with its label. */
  drawLayer(index, left, right) {
    const {context, x, y, zoom} = this;
    const image = this.images[index];
    context.save();
    context.beginPath();
    context.rect(left, 0, right - left, this.canvas.clientHeight);
    context.clip();
    if (image) {
      const place = [x, y, image.naturalWidth * zoom, image.naturalHeight * zoom];
      context.fillStyle = this.checks;
      context.fillRect(...place);
      context.imageSmoothingEnabled = zoom < 1;
      context.imageSmoothingQuality = "high";
      context.drawImage(image, ...place);
    }
    const {label} = this.view.layers[index];
    this.drawLabel(image ? label : `${label}: the image cannot be loaded`, index === 1);
    context.restore();
  }

  drawLabel(text, onRight) {
    const {context} = this;
    context.font = "13px system-ui, sans-serif";
    const width = context.measureText(text).width + 16;
    const left = onRight ? this.canvas.clientWidth - width - 8 : 8;
    context.fillStyle = "#000b";
    context.fillRect(left, 8, width, 24);
    context.fillStyle = "#fff";
    context.fillText(text, left + 8, 25);
  }

  drawGrid() {
    const {context, x, y, zoom, size} = this;
    const inSight = (start, pixels, extent) => ({
      from: Math.max(0, Math.ceil(-start / zoom)),
      to: Math.min(pixels, (extent - start) / zoom),
    });
    const columns = inSight(x, size.width, this.canvas.clientWidth);
    const rows = inSight(y, size.height, this.canvas.clientHeight);
    context.fillStyle = "#8884";
    for (let column = columns.from; column < columns.to; ++column) {
      context.fillRect(Math.round(x + column * zoom), y, 1, size.height * zoom);
    }
    for (let row = rows.from; row < rows.to; ++row) {
      context.fillRect(x, Math.round(y + row * zoom), size.width * zoom, 1);
    }
  }

  drawBoxes() {
    const {context, zoom} = this;
    const gap = 4;
    context.strokeStyle = Viewer.MARK;
    context.lineWidth = 2;
    for (const [x, y, width, height] of this.boxes) {
      context.strokeRect(Math.round(this.x + x * zoom) - gap, Math.round(this.y + y * zoom) - gap,
          Math.round(width * zoom) + 2 * gap, Math.round(height * zoom) + 2 * gap);
    }
  }

  drawDivider(column) {
    const {context} = this;
    const height = this.canvas.clientHeight;
    context.fillStyle = "#000";
    context.fillRect(column - 1, 0, 1, height);
    context.fillRect(column - 6, height - 42, 12, 34);
    context.fillStyle = "#fff";
    context.fillRect(column, 0, 1, height - 42);
    context.fillRect(column - 4, height - 40, 8, 30);
  }
}

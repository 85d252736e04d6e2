// Brings a drawing to life. scenes.py has laid out each scene and worded each panel, with all names escaped.
// Every drawing carries this script, and the first on a page defines the element for all.
customElements.get("tfsh-player-v1") || customElements.define("tfsh-player-v1", class extends HTMLElement {
  // A page that does not trust what made the drawing puts its own way of writing HTML here.
  static write(part, html) {
    part.innerHTML = html;
  }

  async connectedCallback() {
    if (this.started) return; // A notebook takes cells off the page and puts them back.
    this.started = true;
    const bytes = Uint8Array.from(atob(this.dataset.scenes), (letter) => letter.charCodeAt(0));
    this.data = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
    this.attachShadow({ mode: "open" }).innerHTML = `<style id="style"></style>
      <div id="frame" tabindex="0" role="group" aria-label="a drawing of the graph; the left and right arrows move through it">
        <div id="bar">
          <span id="run">
            <button data-key="ArrowLeft" title="the step before (←)" aria-label="the step before">←</button>
            <button data-key="p" id="play" title="play or pause (p)">play</button>
            <button data-key="ArrowRight" title="the next step (→)" aria-label="the next step">→</button>
            <input id="slider" type="range" min="0" aria-label="step">
            <button data-key="!" id="flaw" title="go to what went wrong (!)" aria-label="go to what went wrong">!</button>
          </span>
          <span id="hint"></span>
          <button data-key="o" id="shut" title="shut the box that was opened last (o)">shut</button>
          <button data-key="-" title="zoom out (-)" aria-label="zoom out">−</button>
          <button data-key="+" title="zoom in (+, or Ctrl and the wheel)" aria-label="zoom in">+</button>
          <button data-key="0" title="show it all (0)">fit</button>
        </div>
        <div id="stage"></div><div id="key"></div><div id="panel" aria-live="polite"></div>
      </div>`;
    this.parts = Object.fromEntries([...this.shadowRoot.querySelectorAll("[id]")].map((part) => [part.id, part]));
    this.parts.style.textContent = this.data.style;
    this.dataset.lmSuppressShortcuts = "true"; // JupyterLab then leaves the keys to us.
    this.trail = []; // the scenes that led to this one
    this.scale = 0.87;
    this.listen();
    this.show(this.data.scenes[0], 0);
    this.fit(0.6);
    if (this.hasAttribute("focused")) this.parts.frame.focus({ preventScroll: true });
  }

  listen() {
    const { frame, bar, stage, slider } = this.parts;
    frame.onkeydown = (event) => {
      const isForButton = event.target.matches("button") && [" ", "Enter"].includes(event.key);
      if (event.ctrlKey || event.metaKey || event.altKey || isForButton || !this.press(event.key)) return;
      event.preventDefault();
      event.stopPropagation();
    };
    bar.onclick = (event) => event.target.dataset.key && this.press(event.target.dataset.key);
    slider.oninput = () => {
      this.play(false);
      this.go(slider.valueAsNumber);
    };
    stage.onpointerdown = () => (this.dragged = 0);
    stage.onpointermove = (event) => {
      if (event.buttons !== 1 || event.pointerType !== "mouse") return; // A finger scrolls by itself.
      this.dragged += Math.hypot(event.movementX, event.movementY);
      stage.scrollBy(-event.movementX, -event.movementY);
    };
    const boxAt = (event) => this.boxes.indexOf(event.target.closest("g"));
    stage.onclick = (event) => {
      frame.focus({ preventScroll: true });
      if (!(this.dragged > 4)) this.choose(boxAt(event));
    };
    stage.ondblclick = (event) => this.open(boxAt(event));
    stage.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return; // The wheel alone scrolls, as on the rest of the page.
      event.preventDefault();
      this.zoom(this.scale * Math.exp(-Math.max(-25, Math.min(25, event.deltaY)) / 120), event);
    };
  }

  // Does what a key asks for, and says whether it was one of ours.
  press(key) {
    const { stops } = this.scene;
    const move = (by) => () =>
      stops.length ? this.go(this.at + by) : this.choose(Math.max(0, Math.min(this.chosen + by, this.boxes.length - 1)));
    const flaws = [...stops.keys()].filter((at) => stops[at].flaw);
    const action = {
      ArrowRight: move(1), " ": move(1), n: move(1), ArrowLeft: move(-1), b: move(-1),
      Home: move(-Infinity), End: move(Infinity),
      p: () => this.play(stops.length && !this.timer),
      "!": () => flaws.length && this.go(flaws.find((at) => at > this.at) ?? flaws[0]),
      i: () => this.open(this.chosen < 0 ? stops[this.at]?.box : this.chosen),
      o: () => this.trail.length ? this.show(this.trail.pop(), stops[this.at]?.time)
        : this.dispatchEvent(new CustomEvent("shut", { bubbles: true })),
      "+": () => this.zoom(this.scale * 1.25), "=": () => this.zoom(this.scale * 1.25),
      "-": () => this.zoom(this.scale / 1.25), 0: () => this.fit(0),
      Escape: () => this.choose(-1),
    }[key];
    if (action && key !== "p") this.play(false);
    action?.();
    return Boolean(action);
  }

  // Puts a scene on the stage, at its first stop from this time on.
  show(scene, time) {
    const { frame, stage, key, run, slider, flaw, shut, hint } = this.parts;
    const hadFocus = frame.matches(":focus-within");
    this.scene = scene;
    this.constructor.write(stage, scene.svg);
    this.constructor.write(key, this.data.panels[scene.key]);
    this.svg = stage.firstElementChild;
    this.boxes = [...this.svg.querySelectorAll("g")];
    run.hidden = !scene.stops.length;
    flaw.hidden = !scene.stops.some((stop) => stop.flaw);
    shut.hidden = !this.trail.length && !this.hasAttribute("opened");
    slider.max = scene.stops.length - 1;
    const canOpen = scene.boxes.some((box) => box.opens !== null || (box.shut && this.hasAttribute("fills")));
    hint.textContent = canOpen ? "click a box, or double-click a pile" : "click a box to learn about it";
    frame.classList.toggle("plays", !run.hidden);
    if (hadFocus) frame.focus({ preventScroll: true });
    this.zoom(this.scale);
    if (run.hidden) this.choose(-1);
    else this.go(scene.stops.findIndex((stop) => stop.time >= time));
  }

  open(index) {
    const inside = this.data.scenes[this.scene.boxes[index]?.opens];
    const detail = this.scene.boxes[index]?.shut;
    if (!inside && detail) this.dispatchEvent(new CustomEvent("open", { bubbles: true, detail }));
    if (!inside) return this.choose(index ?? -1);
    const { stops, boxes } = this.scene;
    const isAtHand = stops[this.at]?.box === index; // Then its steps are played again, from the first.
    const time = isAtHand ? (stops[this.at - 1]?.time ?? -1) + 1 : stops[this.at]?.time;
    this.trail.push(this.scene);
    this.show(inside, time);
    const isNew = inside.boxes.map((box) => !boxes.some((old) => old.panel === box.panel));
    this.boxes.forEach((box, at) => box.classList.toggle("new", isNew[at]));
    if (!isAtHand) this.reveal(this.boxes[isNew.indexOf(true)]);
  }

  // Shows a box's properties, or with -1 the step at hand.
  choose(index) {
    this.chosen = index;
    this.boxes.forEach((box, at) => box.classList.toggle("chosen", at === index));
    const subject = this.scene.boxes[index] ?? this.scene.stops[this.at];
    this.constructor.write(this.parts.panel, subject ? this.data.panels[subject.panel] : "");
    this.dispatchEvent(new CustomEvent("choose", { bubbles: true, detail: this.scene.boxes[index]?.node ?? "" }));
    this.reveal(this.boxes[index]);
  }

  // Each stop holds only what it changes, so the marks are made afresh from the first.
  go(wanted) {
    const { stops } = this.scene;
    this.parts.slider.value = this.at = Math.max(0, Math.min(wanted, stops.length - 1));
    const slots = this.boxes.map((box) => box.querySelectorAll(".slot"));
    for (const box of this.boxes) box.dataset.state = box.dataset.now = "";
    for (const slot of slots.flatMap((each) => [...each])) slot.textContent = "";
    for (const [box, state, slot, value] of stops.slice(0, this.at + 1).flatMap((stop) => stop.marks)) {
      if (state) this.boxes[box].dataset.state = state;
      if (slot !== undefined) slots[box][slot].textContent = value;
    }
    const { box, flaw } = stops[this.at];
    this.boxes[box].dataset.now = flaw ? "flaw" : "fine";
    this.choose(-1);
    this.reveal(this.boxes[box]);
  }

  play(isOn) {
    const isOver = () => this.at === this.scene.stops.length - 1;
    if (isOn && isOver()) this.go(0);
    clearInterval(this.timer);
    this.timer = isOn && setInterval(() => (isOver() ? this.play(false) : this.go(this.at + 1)), 900);
    this.parts.play.textContent = isOn ? "pause" : "play";
  }

  // Scrolls the stage alone, and never the page.
  reveal(box) {
    if (!box) return;
    const [inner, outer] = [box, this.parts.stage].map((each) => each.getBoundingClientRect());
    const by = (low, high) =>
      inner[low] < outer[low] || inner[high] > outer[high] ? (inner[low] + inner[high] - outer[low] - outer[high]) / 2 : 0;
    this.parts.stage.scrollBy(by("left", "right"), by("top", "bottom"));
  }

  // What is under the pointer, or else in the middle, stays there.
  zoom(scale, pointer) {
    const [before, outer] = [this.svg, this.parts.stage].map((each) => each.getBoundingClientRect());
    const x = pointer?.clientX ?? outer.x + outer.width / 2, y = pointer?.clientY ?? outer.y + outer.height / 2;
    this.scale = Math.max(0.05, Math.min(scale, 4));
    this.svg.style.width = `${this.svg.viewBox.baseVal.width * this.scale}px`;
    const after = this.svg.getBoundingClientRect(), grown = after.width / before.width;
    this.parts.stage.scrollBy(after.x + (x - before.x) * grown - x, after.y + (y - before.y) * grown - y);
  }

  fit(least) {
    const { stage } = this.parts, { width, height } = this.svg.viewBox.baseVal;
    const across = (stage.clientWidth || width) / width, down = (parseFloat(getComputedStyle(stage).maxHeight) || stage.clientHeight) / height;
    this.zoom(Math.max(least, 0.99 * Math.min(0.88, across, down || 1)));
    stage.scrollTo((stage.scrollWidth - stage.clientWidth) / 2, 0);
    this.reveal(this.boxes[this.scene.stops[this.at]?.box]);
  }
});

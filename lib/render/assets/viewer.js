// Draws a frame of the run with WebGL 2.

/** Finer pixels than these cannot be told apart, and cost a phone its smoothness. */
const MOST_PIXEL_RATIO = 2;

/** All that lives in a WebGL context, and is lost with it. */
class Renderer {
  constructor(gl, view, objects) {
    Object.assign(this, { gl, view, program: remembered((name) => new Program(gl, name)) });
    this.layersOf = new Map(objects.map((object) => [object, layersOf(gl, object)]));
    this.ground = new PartLayer(gl, () => view.ground.part, true);
    const reach = view.shadowReach;
    const mostOf = ({ parts, fixtures }) => [...parts, ...fixtures].reduce((most, part) => Math.max(most, skyTrianglesOf(part)), 0);
    const sky = skyBearings(view.sun, objects.reduce((sum, object) => sum + mostOf(object), 0));
    this.sun = new Lamps(gl, { unit: 0, bearings: [view.sun], size: 1024, reach, leastStrandWidth: 1 });
    this.sky = new Lamps(gl, { unit: 1, bearings: sky, size: 96, reach, leastStrandWidth: 0 });
    this.veil = new Lamps(gl, { unit: 2, bearings: [view.sun], size: 384, reach, leastStrandWidth: 0 });
    this.constants = {
      ...LiquidPasses.units, sunMap: 0, skyMaps: 1, veilMap: 2, sunLamps: this.sun.projections, skyLamps: this.sky.projections, skyCount: sky.length,
      shadowReach: reach, convergence: view.convergence, gridOrigin: view.ground.origin, gridSpacing: view.ground.spacing,
    };
    gl.enable(gl.DEPTH_TEST);
    gl.depthFunc(gl.LEQUAL);
    gl.clearColor(...view.ground.color.map((byte) => byte / 255), 1);
  }

  /** Shadows do not depend on the camera, so they are cast here. */
  stage({ index, objects, hasGround }) {
    const all = [...objects.flatMap((object) => this.layersOf.get(object)), ...(hasGround ? [this.ground] : [])];
    for (const layer of all) layer.showFrame(index);
    const layers = all.filter((layer) => !layer.isEmpty);
    this.solid = layers.filter((layer) => !layer.isGlass && !layer.isLiquid);
    this.liquids = layers.filter((layer) => layer.isLiquid);
    this.glass = layers.filter((layer) => layer.isGlass);
    const sunCasters = layers.filter((layer) => layer.blocksSun), skyCasters = layers.filter((layer) => layer.blocksSky);
    this.sun.cast((lamp) => this.drawLayers("depth", sunCasters, lamp));
    this.sky.cast((lamp) => this.drawLayers("depth", skyCasters, lamp));
    // All liquids throw a shadow of the first one's colour.
    const veils = this.liquids.filter(({ part }) => part.castsShadow);
    this.constants.hasVeil = veils.length > 0;
    if (veils.length === 0) return;
    this.constants.veilTint = Array.from(blob(veils[0].part.copyColors).subarray(0, 3), (byte) => byte / 255);
    this.veil.cast((lamp) => this.drawLayers("depth", veils, lamp));
  }

  drawLayers(pass, layers, uniforms) {
    for (const layer of layers) {
      this.program(pass + layer.kind).use(uniforms, layer.uniforms);
      layer.draw();
    }
  }

  draw(camera, pixelRatio) {
    const { gl } = this, { projection, target, scale, bearing } = camera;
    const uniforms = {
      ...this.constants, projection, target, pixelRatio, pixelsPerUnit: scale * pixelRatio, leastStrandWidth: pixelRatio, axes: axesOn(bearing).flat(),
    };
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    this.drawLayers("lit", this.solid, uniforms);
    // Only the nearest glass tints what is behind it, so its depth is laid first.
    gl.colorMask(false, false, false, false);
    this.drawLayers("lit", this.glass, uniforms);
    gl.colorMask(true, true, true, true);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    gl.enable(gl.BLEND);
    this.drawLayers("lit", this.glass, uniforms);
    gl.disable(gl.BLEND);
    if (this.liquids.length === 0) return;
    this.liquidPasses ??= new LiquidPasses(gl);
    this.liquidPasses.pour(this.liquids, this.solid, (pass, layers) => this.drawLayers(pass, layers, uniforms));
  }
}

/** The canvas is `aria-busy` until it shows what was last asked for. */
class Viewer {
  constructor(canvas, view, objects) {
    Object.assign(this, { canvas, view, objects, camera: new OrbitCamera(view, canvas) });
    this.labels = view.labels.map(({ text }) => element("span", {}, text));
    byId("labels").append(...this.labels);
    this.gl = canvas.getContext("webgl2", { alpha: false });
    if (!this.gl) {
      this.say("This browser gives the page no WebGL 2, so the scene cannot be drawn. Turn on its graphics acceleration, "
        + "or make a film with sim render --out film.gif.");
      return;
    }
    canvas.addEventListener("webglcontextlost", (event) => {
      event.preventDefault(); // or the browser would never restore it
      this.renderer = this.staged = null;
      this.say("The browser took the graphics card from this page. If the scene does not come back, reload the page.");
    });
    canvas.addEventListener("webglcontextrestored", () => this.redraw());
    new ResizeObserver(() => this.redraw()).observe(canvas);
  }

  say(text) {
    byId("message").textContent = text;
    this.canvas.setAttribute("aria-busy", false);
  }

  /** Shows these objects at one of the page's frames, as soon as their arrays are unpacked. */
  async show(index, objects) {
    if (!this.gl) return;
    const hasGround = this.objects.every((object) => !object.ground || objects.includes(object));
    const wanted = (this.wanted = { index, objects, hasGround });
    const ground = { parts: [this.view.ground.part], fixtures: [] };
    this.canvas.setAttribute("aria-busy", true);
    await unpackBlobs([ground, ...objects].flatMap((object) => blobsOf(object, index)));
    // While frames are asked for faster than they unpack, a late one is better than none.
    if (wanted === this.wanted || this.unpacked !== this.wanted) this.unpacked = wanted;
    this.redraw();
  }

  /** At the screen's next refresh, however often this is called until then. */
  redraw() {
    if (!this.unpacked || this.gl.isContextLost()) return;
    this.canvas.setAttribute("aria-busy", true);
    this.request ??= requestAnimationFrame(() => {
      this.request = null;
      if (!this.gl.isContextLost()) this.draw();
    });
  }

  draw() {
    const { canvas } = this, pixelRatio = Math.min(devicePixelRatio, MOST_PIXEL_RATIO);
    const width = Math.round(canvas.clientWidth * pixelRatio), height = Math.round(canvas.clientHeight * pixelRatio);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.renderer ??= new Renderer(this.gl, this.view, this.objects);
    if (this.staged !== this.unpacked) this.renderer.stage((this.staged = this.unpacked));
    this.renderer.draw(this.camera, pixelRatio);
    this.placeLabels();
    byId("message").textContent = "";
    canvas.setAttribute("aria-busy", this.staged !== this.wanted);
  }

  /** The names of the storeys: above each, or to its left in a stack. */
  placeLabels() {
    const { labels, stacked } = this.view;
    const spots = labels.map(({ place }) => this.camera.toScreen(place));
    this.labels.forEach((label, i) => {
      const [x, y] = spots[i] ?? [0, 0];
      label.hidden = !spots[i];
      label.style.translate = `${stacked ? `max(${x}px - 100% - 0.6em, min(${x}px, 2px))` : `${x}px`} calc(${y}px - 100%)`;
    });
  }
}

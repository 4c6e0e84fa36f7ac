// What part_data.cpp packs, in the buffers of WebGL. A layer is handed the arrays of a frame as they lie in memory.

/** The arrays that an object needs at one of the page's frames. */
function blobsOf(object, index) {
  const ofPart = ({ vertices, copies, triangles, vertexColors, copyColors }) => (
    [vertices.steps, vertices.box, copies.steps, copies.box, triangles ?? vertices.steps, vertexColors ?? copyColors]);
  const { fixtures, trail } = object;
  return [...[partAt(object, index) ?? [], fixtures].flat().flatMap(ofPart), ...(trail ? [trail.ends.steps, trail.ends.box, trail.colors] : [])];
}

/** Null where there is nothing to draw. A still object has one part for all frames. */
const partAt = ({ parts }, index) => parts[Math.min(index, parts.length - 1)];

/** A segment of a strand is an instance and finds its own depth, so it costs a lamp more than its two triangles. */
const TRIANGLES_LIKE_A_SEGMENT = 8;

/** Small things and flat paint do not block the sky. */
function skyTrianglesOf(part) {
  if (part?.verticesInStrand && part.finish === "smooth") return TRIANGLES_LIKE_A_SEGMENT * itemsIn(part.vertices.steps);
  return part && "triangles" in part && ["smooth", "sheet"].includes(part.finish) ? itemsIn(part.triangles) * itemsIn(part.copies.steps) : 0;
}

/** A buffer that is filled again only when it is to hold another array. */
class BlobBuffer {
  constructor(gl, target = gl.ARRAY_BUFFER) {
    Object.assign(this, { gl, target, buffer: gl.createBuffer(), index: null });
  }

  bind(index) {
    this.gl.bindBuffer(this.target, this.buffer);
    if (index !== this.index) this.gl.bufferData(this.target, blob(index), this.gl.DYNAMIC_DRAW);
    this.index = index;
  }

  /** Four normalised numbers from each item of the array, which go to a vertex, or with `perCopy` to a copy. */
  feed(location, index, type, { perCopy, item = 0, offset = 0 }) {
    const { itemSize } = blobPlaces[index];
    this.bind(index);
    this.gl.enableVertexAttribArray(location);
    this.gl.vertexAttribPointer(location, 4, type, true, itemSize, item * itemSize + offset);
    this.gl.vertexAttribDivisor(location, perCopy ? 1 : 0);
  }
}

/** All copies of a mesh, or all points of a cloud, in one call. */
class PartLayer {
  /** `partOf(index)` gives the part at one of the page's frames. */
  constructor(gl, partOf, isGround = false) {
    Object.assign(this, { gl, partOf, isGround, part: null, array: gl.createVertexArray() });
    [this.vertices, this.copies, this.colors] = [0, 1, 2].map(() => new BlobBuffer(gl));
    this.triangles = new BlobBuffer(gl, gl.ELEMENT_ARRAY_BUFFER);
  }

  get isEmpty() { return !this.part; }
  get isGlass() { return this.part.finish === "glass"; }
  get isLiquid() { return this.part.finish === "liquid"; }
  get blocksSky() { return skyTrianglesOf(this.part) > 0; }
  get blocksSun() { return this.blocksSky || (this.part.finish === "faceted" && this.part.castsShadow); }

  showFrame(index) {
    const { gl } = this, part = this.partOf(index);
    if (part === this.part) return;
    this.part = part;
    if (!part) return;
    this.kind = "triangles" in part ? "Mesh" : "Balls";
    gl.bindVertexArray(this.array);
    this.vertices.feed(0, part.vertices.steps, gl.UNSIGNED_SHORT, { perCopy: false });
    this.copies.feed(1, part.copies.steps, gl.UNSIGNED_SHORT, { perCopy: true });
    this.copies.feed(2, part.copies.steps, gl.SHORT, { perCopy: true, offset: 8 });
    this.colors.feed(3, part.copyColors ?? part.vertexColors, gl.UNSIGNED_BYTE, { perCopy: "copyColors" in part });
    if (this.kind === "Mesh") this.triangles.bind(part.triangles);
    this.uniforms = {
      vertexBox: blob(part.vertices.box, Float32Array),
      copyBox: blob(part.copies.box, Float32Array),
      finish: FINISHES.indexOf(part.finish),
      hasPaleBack: part.finish === "sheet" && "copyColors" in part,
      radius: part.radius ?? 0,
      tintLength: part.tintLength ?? 0,
    };
  }

  draw() {
    const { gl, part } = this, copies = itemsIn(part.copies.steps);
    gl.bindVertexArray(this.array);
    const only = this.kind === "Balls" ? gl.SAMPLE_ALPHA_TO_COVERAGE : this.isGround || part.finish === "panel" ? gl.CULL_FACE : null;
    if (only) gl.enable(only);
    if (this.kind === "Balls") gl.drawArraysInstanced(gl.POINTS, 0, itemsIn(part.vertices.steps), copies);
    else gl.drawElementsInstanced(gl.TRIANGLES, 3 * itemsIn(part.triangles), gl.UNSIGNED_INT, 0, copies);
    if (only) gl.disable(only);
  }
}

/** Each vertex but the last is an instance, which draws the segment that starts there. */
class StrandLayer extends PartLayer {
  kind = "Strands";

  showFrame(index) {
    const { gl } = this, part = this.partOf(index);
    if (part === this.part) return;
    this.part = part;
    if (!part) return;
    gl.bindVertexArray(this.array);
    for (const item of [0, 1, 2, 3]) this.vertices.feed(item, part.vertices.steps, gl.UNSIGNED_SHORT, { perCopy: true, item });
    for (const item of [0, 1]) this.colors.feed(4 + item, part.vertexColors, gl.UNSIGNED_BYTE, { perCopy: true, item });
    const { radius, verticesInStrand } = part;
    this.uniforms = { vertexBox: blob(part.vertices.box, Float32Array), finish: FINISHES.indexOf(part.finish), radius, verticesInStrand };
  }

  draw() {
    const { gl } = this;
    gl.bindVertexArray(this.array);
    if (!this.isGlass) gl.enable(gl.SAMPLE_ALPHA_TO_COVERAGE);
    gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, itemsIn(this.part.vertexColors) - 1);
    gl.disable(gl.SAMPLE_ALPHA_TO_COVERAGE);
  }
}

/** The steps of all walkers lie in the order of time, so a frame's trails are one stretch of them. */
class TrailLayer {
  kind = "Trail";

  constructor(gl, trail) {
    Object.assign(this, { gl, trail, array: gl.createVertexArray(), ends: new BlobBuffer(gl), colors: new BlobBuffer(gl) });
  }

  get isEmpty() { return this.count === 0; }

  showFrame(index) {
    const { gl, trail: { ends, colors, stepsUntil } } = this;
    const frame = data.frames[index], duration = data.trail * data.fps;
    const item = stepsUntil[Math.max(nearestIndex(data.frames, frame - duration) - 1, 0)];
    this.count = stepsUntil[index] - item;
    gl.bindVertexArray(this.array);
    this.ends.feed(0, ends.steps, gl.UNSIGNED_SHORT, { perCopy: true, item });
    this.ends.feed(1, ends.steps, gl.UNSIGNED_SHORT, { perCopy: true, item, offset: 8 });
    this.colors.feed(3, colors, gl.UNSIGNED_BYTE, { perCopy: true, item });
    this.uniforms = { box: blob(ends.box, Float32Array), frame, duration, width: data.view.trailWidth, finish: FINISHES.indexOf("paint") };
  }

  draw() {
    this.gl.bindVertexArray(this.array);
    this.gl.drawArraysInstanced(this.gl.TRIANGLE_STRIP, 0, 4, this.count);
  }
}

function layersOf(gl, object) {
  const Layer = object.parts[0]?.verticesInStrand ? StrandLayer : PartLayer;
  return [
    ...object.fixtures.map((part) => new PartLayer(gl, () => part)),
    ...(object.trail ? [new TrailLayer(gl, object.trail)] : []),
    new Layer(gl, (index) => partAt(object, index)),
  ];
}

// The orbiting camera. It projects as raster/camera.hpp does.

/** In stage units, before and behind the target. */
const CAMERA_DEPTH = 200;

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** Right, up and back, for an eye or a lamp on the bearing. */
function axesOn({ azimuth, elevation }) {
  const [sine, cosine] = [Math.sin(azimuth), Math.cos(azimuth)];
  const [rise, level] = [Math.sin(elevation), Math.cos(elevation)];
  return [[cosine, 0, -sine], [-sine * rise, level, -cosine * rise], [sine * level, rise, cosine * level]];
}

/** The matrix from the stage to WebGL's clip space, by columns. `reach` is half of what is seen along each axis. */
function projectionOf(axes, target, reach, convergence) {
  const rowOf = (axis, factor, offset) => [...axis.map((part) => part * factor), offset - dot(axis, target) * factor];
  const [right, up, back] = axes;
  const rows = [rowOf(right, 1 / reach[0], 0), rowOf(up, 1 / reach[1], 0), rowOf(back, -1 / reach[2], 0), rowOf(back, -convergence, 1)];
  return [0, 1, 2, 3].flatMap((column) => rows.map((row) => row[column]));
}

/** Lengths on the screen are in the pixels of CSS. */
class OrbitCamera {
  constructor(view, canvas) {
    Object.assign(this, { view, canvas });
    this.reset();
  }

  reset() {
    this.bearing = { ...this.view.bearing };
    this.target = [...this.view.target];
    this.zoom = 1;
  }

  /** Pixels for each stage unit at the target. */
  get scale() {
    return this.zoom * Math.min(this.canvas.clientWidth / this.view.width, this.canvas.clientHeight / this.view.height);
  }

  get projection() {
    const reach = [this.canvas.clientWidth / 2 / this.scale, this.canvas.clientHeight / 2 / this.scale, CAMERA_DEPTH];
    return projectionOf(axesOn(this.bearing), this.target, reach, this.view.convergence);
  }

  /** Where a point of the stage is, from the canvas's top left corner; null if it is behind the eye. */
  toScreen(point) {
    const [x, y, z] = axesOn(this.bearing).map((axis) => dot(axis, point) - dot(axis, this.target));
    const remoteness = 1 - z * this.view.convergence, scale = this.scale / remoteness;
    return remoteness > 0 ? [this.canvas.clientWidth / 2 + x * scale, this.canvas.clientHeight / 2 - y * scale] : null;
  }

  orbit(dx, dy) {
    const pixelsPerRadian = 160;
    this.bearing.azimuth -= dx / pixelsPerRadian;
    this.bearing.elevation = clamp(this.bearing.elevation + dy / pixelsPerRadian, -Math.PI / 2, Math.PI / 2);
  }

  pan(dx, dy) {
    const [right, up] = axesOn(this.bearing);
    this.target = this.target.map((value, i) => value + (up[i] * dy - right[i] * dx) / this.scale);
  }

  /** What is at (x, y) from the middle of the canvas stays there. */
  magnify(factor, x = 0, y = 0) {
    this.pan(-x, -y);
    this.zoom = clamp(this.zoom * factor, 0.05, 200);
    this.pan(x, y);
  }
}

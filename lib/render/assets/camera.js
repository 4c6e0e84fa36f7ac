// The orbiting camera. It projects as raster/camera.hpp does: to pixels and a nearness that grows towards the eye.

const LEAST_REMOTENESS = 0.02;

/** Right, up and back, for an eye or a light on the bearing. */
function axesOn({ azimuth, elevation }) {
  const [sine, cosine] = [Math.sin(azimuth), Math.cos(azimuth)];
  const [rise, level] = [Math.sin(elevation), Math.cos(elevation)];
  return [[cosine, 0, -sine], [-sine * rise, level, -cosine * rise], [sine * level, rise, cosine * level]];
}

class OrbitCamera {
  constructor(view) {
    this.view = view;
    this.convergence = view.convergence;
    this.reset();
  }

  reset() {
    this.bearing = { ...this.view.bearing };
    this.target = [...this.view.target];
    this.zoom = 1;
  }

  /** Fixes the projection for a picture of this size. */
  aim(width, height) {
    Object.assign(this, { width, height, axes: axesOn(this.bearing) });
    this.scale = this.zoom * Math.min(width / this.view.width, height / this.view.height);
  }

  /** A direction in the camera's axes. */
  turned(direction) {
    return this.axes.map((axis) => axis[0] * direction[0] + axis[1] * direction[1] + axis[2] * direction[2]);
  }

  /** Triples of stage coordinates, in the camera's axes about its target. */
  toView(points) {
    const [right, up, back] = this.axes;
    const view = new Float32Array(points.length);
    for (let i = 0; i < points.length; i += 3) {
      const x = points[i] - this.target[0];
      const y = points[i + 1] - this.target[1];
      const z = points[i + 2] - this.target[2];
      view[i] = right[0] * x + right[2] * z;
      view[i + 1] = up[0] * x + up[1] * y + up[2] * z;
      view[i + 2] = back[0] * x + back[1] * y + back[2] * z;
    }
    return view;
  }

  /** How far ahead of the eye a depth of the view is, where the target is at 1. */
  remoteness(z) {
    return 1 - z * this.convergence;
  }

  /** Fills in a corner's x, y and nearness. */
  project(corner, x, y, z) {
    const shrink = 1 / this.remoteness(z);
    corner.x = this.width / 2 + x * shrink * this.scale;
    corner.y = this.height / 2 - y * shrink * this.scale;
    corner.nearness = z * shrink;
    return corner;
  }

  /** The nearness of level ground along a row of pixels; -Infinity where the row does not see it from above. */
  groundNearness(row, height) {
    const rise = this.target[1] - height;
    const eyeRise = rise * this.convergence + this.axes[2][1];
    const nearness = -(rise + (this.axes[1][1] * (this.height / 2 - row - 0.5)) / this.scale) / eyeRise;
    return eyeRise > 1e-4 && 1 + nearness * this.convergence > 1e-3 ? nearness : -Infinity;
  }

  /** Lets the pointer orbit, pan and zoom over `canvas`, and calls `changed` after each move. */
  listen(canvas, changed) {
    let last = null;
    canvas.addEventListener("pointerdown", (event) => (last = event));
    for (const end of ["pointerup", "pointercancel"]) window.addEventListener(end, () => (last = null));
    window.addEventListener("pointermove", (event) => {
      if (event.pointerId !== last?.pointerId) return;
      const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
      last = event;
      if (event.shiftKey || event.buttons > 1) {
        const unit = this.width / canvas.clientWidth / this.scale;
        this.target = this.target.map((value, i) => value + (this.axes[1][i] * dy - this.axes[0][i] * dx) * unit);
      } else {
        this.bearing.azimuth -= dx / 160;
        this.bearing.elevation = clamp(this.bearing.elevation + dy / 160, -Math.PI / 2, Math.PI / 2);
      }
      changed();
    });
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom = clamp(this.zoom * Math.exp(-event.deltaY / 600), 0.05, 200);
      changed();
    }, { passive: false });
    canvas.addEventListener("dblclick", () => {
      this.reset();
      changed();
    });
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  }
}

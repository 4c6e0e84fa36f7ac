// A depth-buffered rasteriser. It needs no WebGL, which remote desktops and headless browsers often lack.

const newCorner = () => ({ x: 0.5, y: 0.5, nearness: 0.5, red: 0.5, green: 0.5, blue: 0.5 });
const CORNER_FIELDS = Object.keys(newCorner());

/** As the bytes red, green, blue and alpha lie in an ImageData on a little-endian machine. */
const packColor = (red, green, blue, alpha = 255) => red | (green << 8) | (blue << 16) | (alpha << 24);
const SHADOW = packColor(20, 30, 50, 42);

class Raster {
  constructor(width, height) {
    Object.assign(this, { width, height, image: new ImageData(width, height) });
    this.pixels = new Int32Array(this.image.data.buffer);
    this.nearness = new Float32Array(width * height);
    /** "solid"; "glass", which covers one pixel in four; or "shadow", which darkens whatever is under the picture. */
    this.mode = "solid";
  }

  /** `nearnessOfRow` gives what hides everything behind it. */
  clear(nearnessOfRow) {
    this.pixels.fill(0);
    for (let row = 0; row < this.height; row++) {
      this.nearness.fill(nearnessOfRow(row), row * this.width, (row + 1) * this.width);
    }
  }

  triangle(a, b, c) {
    if (b.y < a.y) return this.triangle(b, a, c);
    if (c.y < b.y) return this.triangle(a, c, b);
    const end = Math.min(Math.ceil(c.y - 0.5), this.height);
    const area = (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
    if (area === 0) return;
    for (let row = Math.max(Math.ceil(a.y - 0.5), 0); row < end; row++) {
      const y = row + 0.5;
      const top = y < b.y ? a : b, bottom = y < b.y ? b : c;
      const one = a.x + ((y - a.y) * (c.x - a.x)) / (c.y - a.y);
      const other = top.x + ((y - top.y) * (bottom.x - top.x)) / (bottom.y - top.y);
      const left = Math.max(Math.ceil(Math.min(one, other) - 0.5), 0);
      const right = Math.min(Math.ceil(Math.max(one, other) - 0.5), this.width);
      if (left >= right) continue;
      if (this.mode === "shadow") this.pixels.fill(SHADOW, row * this.width + left, row * this.width + right);
      else this.span(row, left, right, a, b, c, area);
    }
  }

  span(row, left, right, a, b, c, area) {
    const glass = this.mode === "glass";
    if (glass && row & 1) return;
    // The weights of b and c, and their change from one pixel to the next.
    const x = left + 0.5 - a.x, y = row + 0.5 - a.y;
    const du = (c.y - a.y) / area, dv = (a.y - b.y) / area;
    let u = x * du - (y * (c.x - a.x)) / area, v = x * dv + (y * (b.x - a.x)) / area;
    for (let column = left, i = row * this.width + left; column < right; column++, i++, u += du, v += dv) {
      const w = 1 - u - v;
      const nearness = w * a.nearness + u * b.nearness + v * c.nearness;
      if (nearness <= this.nearness[i] || (glass && column & 1)) continue;
      this.nearness[i] = nearness;
      this.pixels[i] = packColor(
        w * a.red + u * b.red + v * c.red,
        w * a.green + u * b.green + v * c.green,
        w * a.blue + u * b.blue + v * c.blue,
      );
    }
  }

  /** A disc, lit from the top left. */
  ball(center, radius) {
    const bottom = Math.min(center.y + radius, this.height), right = Math.min(center.x + radius, this.width);
    for (let row = Math.max(Math.floor(center.y - radius), 0); row < bottom; row++) {
      for (let column = Math.max(Math.floor(center.x - radius), 0); column < right; column++) {
        const x = (column + 0.5 - center.x) / radius, y = (row + 0.5 - center.y) / radius;
        const i = row * this.width + column;
        if (x * x + y * y > 1) continue;
        if (this.mode === "shadow") this.pixels[i] = SHADOW;
        if (this.mode === "shadow" || center.nearness <= this.nearness[i]) continue;
        const light = 0.88 - 0.08 * (x + y);
        this.nearness[i] = center.nearness;
        this.pixels[i] = packColor(center.red * light, center.green * light, center.blue * light);
      }
    }
  }
}

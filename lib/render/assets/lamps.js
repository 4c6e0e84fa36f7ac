// The shadow maps of the sun and the sky, as in raster/lighting.cpp.

/** Every lamp draws every triangle at every frame, so a heavy scene gets fewer lamps in its sky, or none. */
const SKY_TRIANGLES = 2e6;
const FEWEST_SKY_LAMPS = 6;

/** A sunflower spiral over the dome, without the lowest lamps, which would throw long streaks. */
function skyBearings(sun, triangles) {
  const count = Math.min(Math.floor(SKY_TRIANGLES / triangles), MOST_SKY_LAMPS);
  const goldenAngle = Math.PI * (3 - Math.sqrt(5));
  return Array.from({ length: triangles > 0 && count >= FEWEST_SKY_LAMPS ? count : 0 }, (_, lamp) => (
    { azimuth: sun.azimuth + lamp * goldenAngle, elevation: Math.asin(0.3 + (0.7 * (lamp + 0.5)) / count) }));
}

/** Distant lamps, whose maps are the layers of one texture, which stays bound to `unit`. */
class Lamps {
  constructor(gl, { unit, bearings, size, reach, leastStrandWidth }) {
    const depth = 8 * reach; // scenery may stand well outside of the motion
    const views = bearings.map(axesOn).map((axes) => (
      { axes: axes.flat(), projection: projectionOf(axes, [0, 0, 0], [reach, reach, depth], 0), pixelsPerUnit: size / 2 / reach, leastStrandWidth }));
    Object.assign(this, { gl, size, views, texture: gl.createTexture(), framebuffer: gl.createFramebuffer() });
    this.projections = views.length > 0 ? views.flatMap(({ projection }) => projection) : new Float32Array(16);

    const target = gl.TEXTURE_2D_ARRAY;
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(target, this.texture);
    gl.texStorage3D(target, 1, gl.DEPTH_COMPONENT24, size, size, Math.max(views.length, 1));
    gl.texParameteri(target, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(target, filter, gl.LINEAR);
    for (const wrap of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(target, wrap, gl.CLAMP_TO_EDGE);
  }

  /** Calls `drawCasters(uniforms)` for each lamp. */
  cast(drawCasters) {
    const { gl } = this;
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.framebuffer);
    gl.viewport(0, 0, this.size, this.size);
    this.views.forEach((view, layer) => {
      gl.framebufferTextureLayer(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, this.texture, 0, layer);
      gl.clear(gl.DEPTH_BUFFER_BIT);
      drawCasters(view);
    });
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
  }
}

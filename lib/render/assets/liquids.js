// Liquids, laid over the picture of all that is solid, as in raster/liquid.cpp and thickness.cpp.

/** How far the solid is behind the fragment. */
const GAP_TO_SOLID = `
uniform sampler2D solidDepths;
uniform vec3 target;
uniform float convergence;
in vec3 point;
out vec4 pixel;

float depthOf(float stored) {
  float nearness = max((0.5 - stored) * ${2 * CAMERA_DEPTH}.0, -8.0 / (1.0 + 8.0 * convergence));
  return -nearness / (1.0 + nearness * convergence);
}

float gapToSolid() { return max(depthOf(texelFetch(solidDepths, ivec2(gl_FragCoord.xy), 0).r) - depthOf(gl_FragCoord.z), 0.0); }`;

const THICKNESS_FRAGMENT = `${GAP_TO_SOLID}
void main() { pixel = vec4(gl_FrontFacing ? gapToSolid() : -gapToSolid()); }`;

const LIQUID_FRAGMENT = `${DAYLIGHT}${GAP_TO_SOLID}
centroid in vec3 roundNormal, paint;
uniform sampler2D behind, thicknesses;
uniform float tintLength;

const float FADING_GAP = 0.002, TURBIDITY = 0.3;

float thicknessAt(ivec2 place) { return max(texelFetch(thicknesses, place, 0).r, 0.0); }
vec3 behindAt(ivec2 place) { return toLight(texelFetch(behind, place, 0).rgb); }

vec3 skyColor(vec3 way) {
  vec3 cloud = normalize(toward(sunLamps[0]) * vec3(-1, 0.8, -1));
  vec3 dome = mix(vec3(1.1, 1.35, 1.5), vec3(0.3, 0.5, 0.7), smoothstep(0.1, 0.7, way.y));
  return mix(0.55 * paint, dome, smoothstep(-0.1, 0.15, way.y)) + vec3(6, 6.5, 6.5) * pow(smoothstep(0.75, 1.0, dot(way, cloud)), 4.0);
}

ivec2 refracted(ivec2 here, vec3 normal) {
  float shift = 0.25 * normal.y * min(thicknessAt(here), tintLength);
  vec4 spot = projection * vec4(point - vec3(normal.x, 0, normal.z) * shift, 1);
  vec2 size = vec2(textureSize(behind, 0));
  ivec2 there = ivec2(clamp((0.5 + 0.5 * spot.xy / spot.w) * size, vec2(0), size - 1.0));
  return thicknessAt(there) > FADING_GAP ? there : here;
}

vec3 bodyColor(ivec2 seen, vec3 light) {
  float depth = sqrt(thicknessAt(seen) / tintLength), haze = TURBIDITY * depth / (TURBIDITY * depth + 1.0 - TURBIDITY);
  return mix(behindAt(seen) * pow(max(paint, 0.002), vec3(depth)), 0.8 * paint * light, haze);
}

void main() {
  ivec2 here = ivec2(gl_FragCoord.xy);
  vec3 normal = normalize(roundNormal), eye = normalize(axes[2] + (target - point) * convergence);
  vec4 light = daylight(point, normal, 0.5 + 0.5 * normal.y);
  float facing = clamp(dot(eye, normal), 0.0, 1.0), reflectance = mix(0.04, 1.0, pow(1.0 - facing, 5.0));
  vec3 mirrored = normal * 2.0 * facing - eye;
  float glint = pow(smoothstep(0.96, 1.0, dot(mirrored, toward(sunLamps[0]))), 2.0);
  vec3 shade = mix(bodyColor(refracted(here, normal), light.rgb), skyColor(mirrored), reflectance) + glint * light.a;
  pixel = vec4(toCode(mix(behindAt(here), shade, min(gapToSolid() / FADING_GAP, 1.0))), 1);
}`;

Object.assign(SHADER_SOURCES, { thicknessMesh: [PART_VERTEX, THICKNESS_FRAGMENT, ""], liquidMesh: [PART_VERTEX, LIQUID_FRAGMENT, ""] });

/** Three textures of the canvas's size: the picture so far, the depth of what is solid, and a liquid's thickness. */
class LiquidPasses {
  static units = { behind: 3, solidDepths: 4, thicknesses: 5 };

  constructor(gl) {
    const hasFloats = gl.getExtension("EXT_color_buffer_float"), blendsFloats = gl.getExtension("EXT_float_blend");
    if (!hasFloats && !gl.getExtension("EXT_color_buffer_half_float")) throw new Error("a liquid needs a graphics card that draws into floating-point textures");
    const formats = { behind: gl.RGB8, solidDepths: gl.DEPTH_COMPONENT24, thicknesses: hasFloats && blendsFloats ? gl.R32F : gl.R16F };
    Object.assign(this, { gl, formats, textures: {}, size: [], depthBuffer: gl.createFramebuffer(), thicknessBuffer: gl.createFramebuffer() });
  }

  fitCanvas() {
    const { gl } = this, size = [gl.drawingBufferWidth, gl.drawingBufferHeight];
    if (size.join() === this.size.join()) return;
    this.size = size;
    for (const [name, unit] of Object.entries(LiquidPasses.units)) {
      gl.deleteTexture(this.textures[name] ?? null);
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, (this.textures[name] = gl.createTexture()));
      gl.texStorage2D(gl.TEXTURE_2D, 1, this.formats[name], ...size);
      for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
    }
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.depthBuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, this.textures.solidDepths, 0);
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.thicknessBuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, this.textures.thicknesses, 0);
  }

  /** `draw(pass, layers)` draws with the program of that pass. */
  pour(liquids, solids, draw) {
    const { gl } = this;
    const layDepths = (framebuffer) => {
      gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
      gl.clear(gl.DEPTH_BUFFER_BIT);
      gl.colorMask(false, false, false, false);
      draw("depth", solids.filter(({ kind }) => kind !== "Trail"));
      gl.colorMask(true, true, true, true);
    };
    this.fitCanvas();
    layDepths(this.depthBuffer);
    for (const liquid of liquids) {
      gl.bindFramebuffer(gl.FRAMEBUFFER, this.thicknessBuffer);
      gl.clearBufferfv(gl.COLOR, 0, [0, 0, 0, 0]);
      gl.blendFunc(gl.ONE, gl.ONE);
      gl.enable(gl.BLEND);
      draw("thickness", [liquid]);
      gl.disable(gl.BLEND);
      layDepths(null); // neither glass nor another liquid hides this one
      gl.activeTexture(gl.TEXTURE0 + LiquidPasses.units.behind);
      gl.copyTexSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 0, 0, ...this.size);
      gl.enable(gl.CULL_FACE);
      draw("liquid", [liquid]);
      gl.disable(gl.CULL_FACE);
    }
  }
}

// The programs that draw a page. Light, lines and gloss are those of raster/lighting.cpp, ruling.cpp and shader.cpp,
// with fewer lamps; tests/browser compares the two pictures.

const FINISHES = ["smooth", "sheet", "glass", "faceted", "panel", "paint", "floor", "liquid"];
const MOST_SKY_LAMPS = 16;

const SHADER_HEADER = `
precision highp float;
precision highp sampler2D;
precision highp sampler2DArrayShadow;
${FINISHES.map((finish, index) => `#define ${finish.toUpperCase()}_FINISH ${index}`).join("\n")}
uniform mat4 projection;
uniform vec3 axes[3];  // right, up and back

// The sRGB curve.
vec3 toLight(vec3 code) { return mix(pow((code + 0.055) / 1.055, vec3(2.4)), code / 12.92, step(code, vec3(0.04045))); }
vec3 toCode(vec3 light) { return mix(1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, light * 12.92, step(light, vec3(0.0031308))); }
`;

const PART_VERTEX = `
layout(location = 0) in vec4 vertex;  // a place in its box, and a normal
layout(location = 1) in vec4 copy;    // a place and a scale in their box
layout(location = 2) in vec4 rotation;
layout(location = 3) in vec3 color;
uniform vec4 vertexBox[2], copyBox[2];
uniform float radius, pixelsPerUnit;
out vec3 point;
centroid out vec3 roundNormal, paint;

vec3 rotated(vec3 v) { return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v); }

vec3 fromOctahedral(uint code) {
  vec2 on = vec2(code & 255u, code >> 8) / 127.0 - 1.0;
  float y = 1.0 - abs(on.x) - abs(on.y);
  on -= sign(on) * max(-y, 0.0);
  return normalize(vec3(on.x, y, on.y));
}

void main() {
  vec4 place = copyBox[0] + copy * copyBox[1];
  point = place.xyz + place.w * rotated(vertexBox[0].xyz + vertex.xyz * vertexBox[1].xyz);
  roundNormal = rotated(fromOctahedral(uint(vertex.w * 65535.0 + 0.5)));
  paint = toLight(color);
  gl_Position = projection * vec4(point, 1);
#ifdef BALLS
  gl_Position.z = (projection * vec4(point + axes[2] * radius, 1)).z;
  gl_PointSize = max(2.0 * radius * pixelsPerUnit / gl_Position.w, 1.5);
#endif
}`;

/** A ribbon for each step of a walker, cut off where the trail ends. */
const TRAIL_VERTEX = `
layout(location = 0) in vec4 older;  // a place and a frame in their box
layout(location = 1) in vec4 newer;
layout(location = 3) in vec3 color;
uniform vec4 box[2];
uniform float frame, duration, width;
out vec3 point;
centroid out vec3 roundNormal, paint;

void main() {
  vec4 from = box[0] + older * box[1], to = box[0] + newer * box[1];
  vec4 end = gl_VertexID < 2 ? to : mix(from, to, clamp((frame - duration - from.w) / (to.w - from.w), 0.0, 1.0));
  vec3 aside = cross(to.xyz - from.xyz, vec3(0, 1, 0));
  float halfWidth = 0.5 * width * max(1.0 - (frame - end.w) / duration, 0.0);
  point = end.xyz + aside * ((gl_VertexID % 2 == 0 ? halfWidth : -halfWidth) / max(length(aside), 1e-9));
  roundNormal = vec3(0, 1, 0);
  paint = toLight(color);
  gl_Position = projection * vec4(point, 1);
}`;

/** For each segment, a rectangle in the plane of the camera's target that covers its capsule. */
const STRAND_VERTEX = `
layout(location = 0) in vec3 beforeStart;  // places in their box
layout(location = 1) in vec3 atStart;
layout(location = 2) in vec3 atEnd;
layout(location = 3) in vec3 afterEnd;
layout(location = 4) in vec3 startColor;
layout(location = 5) in vec3 endColor;
uniform vec4 vertexBox[2];
uniform vec3 target;
uniform float radius, leastStrandWidth, pixelsPerUnit, convergence;
uniform int verticesInStrand;
out vec3 point;
flat out vec3 start, way, startPaint, endPaint;
flat out vec4 startTangent, endTangent;
flat out float drawnRadius;

const float LEAST_REMOTENESS = 0.02;

vec3 direction(vec3 from, vec3 to) {
  vec3 between = (to - from) * vertexBox[1].xyz;
  return between / max(length(between), 1e-12);
}

// The curve's direction and then 1, or at a corner or a strand's end the segment's own and then 0.
vec4 tangent(vec3 own, vec3 other) { return dot(own, other) < 0.7 ? vec4(own, 0) : vec4(normalize(own + other), 1); }

float remoteness(vec3 at) { return 1.0 - dot(at - target, axes[2]) * convergence; }

// The centre and the radius of a disc that holds the picture of a ball.
vec3 discOf(vec3 at) {
  vec2 center = (at - target) * mat2x3(axes[0], axes[1]) / remoteness(at);
  float front = max(remoteness(at) - drawnRadius * convergence, LEAST_REMOTENESS / 2.0);
  return vec3(center, drawnRadius * length(vec3(center * convergence, 1)) / front);
}

void main() {
  int place = gl_InstanceID % verticesInStrand;
  start = vertexBox[0].xyz + atStart * vertexBox[1].xyz;
  way = (atEnd - atStart) * vertexBox[1].xyz;
  vec3 own = direction(atStart, atEnd);
  startTangent = tangent(own, place == 0 ? vec3(0) : direction(beforeStart, atStart));
  endTangent = tangent(own, place == verticesInStrand - 2 ? vec3(0) : direction(atEnd, afterEnd));
  startPaint = toLight(startColor);
  endPaint = toLight(endColor);

  vec2 lead = vec2(remoteness(start), remoteness(start + way)) - LEAST_REMOTENESS;
  drawnRadius = max(radius, 0.5 * leastStrandWidth * (max(lead.x, lead.y) + LEAST_REMOTENESS) / pixelsPerUnit);
  vec3 a = discOf(lead.x < 0.0 ? start + way * lead.x / (lead.x - lead.y) : start);
  vec3 b = discOf(start + way * (lead.y < 0.0 ? lead.x / (lead.x - lead.y) : 1.0));
  vec2 ahead = distance(a.xy, b.xy) > 1e-9 ? normalize(b.xy - a.xy) : vec2(1, 0);
  float reach = max(a.z, b.z) + 1.0 / pixelsPerUnit;  // with a pixel for the soft edge
  vec2 corner = (gl_VertexID < 2 ? a.xy - ahead * reach : b.xy + ahead * reach) +
                vec2(-ahead.y, ahead.x) * (gl_VertexID % 2 == 0 ? reach : -reach);
  point = target + mat2x3(axes[0], axes[1]) * corner;
  bool isDrawn = place < verticesInStrand - 1 && max(lead.x, lead.y) > 0.0;
  gl_Position = isDrawn ? projection * vec4(point, 1) : vec4(2, 2, 2, 1);
}`;

/** Where the ray through `point` meets a segment, as in raster/capsule.hpp. That is also the fragment's depth. */
const CAPSULE_HIT = `
#ifdef STRANDS
flat in vec3 start, way;
flat in float drawnRadius;

struct Hit {
  float along, margin;  // the ray passes this far within the outline
  vec3 point;
};

Hit hitCapsule() {
  vec3 back = normalize(axes[2] + (target - point) * convergence);
  float startHeight = dot(start - point, back), rise = dot(way, back), squared = drawnRadius * drawnRadius;
  vec3 startAside = start - point - back * startHeight, wayAside = way - back * rise;
  float asideSquared = dot(wayAside, wayAside) + 1e-20, nearest = -dot(startAside, wayAside) / asideSquared;
  vec3 aside = startAside + wayAside * nearest;
  float lean = rise * sqrt(max(squared - dot(aside, aside), 0.0) / asideSquared) / (length(way) + 1e-20);
  float along = clamp(nearest + lean, 0.0, 1.0);
  aside = startAside + wayAside * along;
  vec3 met = point + back * (startHeight + rise * along + sqrt(max(squared - dot(aside, aside), 0.0)));
  vec4 projected = projection * vec4(met, 1);
  gl_FragDepth = 0.5 + 0.5 * projected.z / projected.w;
  return Hit(along, (drawnRadius - length(startAside + wayAside * clamp(nearest, 0.0, 1.0))) / projected.w, met);
}
#endif`;

const DEPTH_FRAGMENT = `
in vec3 point;
uniform vec3 target;
uniform float convergence;
${CAPSULE_HIT}

void main() {
#if defined(BALLS)
  if (length(gl_PointCoord - 0.5) > 0.5) discard;
#elif defined(STRANDS)
  if (hitCapsule().margin < 0.0) discard;
#endif
}`;

const DAYLIGHT = `
const vec3 UP = vec3(0, 1, 0);
uniform sampler2DArrayShadow sunMap, skyMaps, veilMap;
uniform vec3 veilTint;  // of the sun through a liquid, in sRGB
uniform bool hasVeil;
uniform mat4 sunLamps[1], skyLamps[${MOST_SKY_LAMPS}];
uniform int skyCount;
uniform float shadowReach;

vec3 toward(mat4 lamp) { return -normalize(vec3(lamp[0].z, lamp[1].z, lamp[2].z)); }

// Where a lamp's map has a surface, which is lifted so that it does not shade itself.
vec3 onMap(mat4 lamp, float size, vec3 at, vec3 normal) {
  return 0.5 + 0.5 * (lamp * vec4(at + normal * (4.0 * shadowReach / size), 1)).xyz;
}

float openness(sampler2DArrayShadow maps, int layer, vec3 spot) {
  bool isOutside = max(abs(spot.x - 0.5), abs(spot.y - 0.5)) > 0.5;
  return isOutside ? 1.0 : texture(maps, vec4(spot.xy, layer, spot.z));
}

float openToSun(sampler2DArrayShadow map, vec3 at, vec3 normal) {
  float size = float(textureSize(map, 0).x), sum = 0.0;
  vec3 spot = onMap(sunLamps[0], size, at, normal);
  for (int i = 0; i < 4; i++) sum += openness(map, 0, spot + vec3(vec2(i % 2, i / 2) - 0.5, 0) * (1.4 / size));
  return sum / 4.0;
}

float skyAt(vec3 at, vec3 normal) {
  if (skyCount == 0) return 0.5 + 0.5 * normal.y;
  float size = float(textureSize(skyMaps, 0).x), sum = 0.0, onLevel = 0.0;
  for (int i = 0; i < skyCount; i++) {
    vec3 way = toward(skyLamps[i]);
    sum += max(dot(way, normal), 0.0) * openness(skyMaps, i, onMap(skyLamps[i], size, at, normal));
    onLevel += way.y;
  }
  return sum / onLevel;
}

// The light, which is white on open level ground, and then the share of the sun that is seen.
vec4 daylight(vec3 at, vec3 normal, float sky) {
  float sun = max(dot(toward(sunLamps[0]), normal), 0.0) * openToSun(sunMap, at, normal);
  vec3 sunshine = vec3(0.41, 0.385, 0.345);
  if (hasVeil) sunshine *= mix(toLight(veilTint), vec3(1), openToSun(veilMap, at, normal));
  return vec4(sunshine * sun / toward(sunLamps[0]).y + vec3(0.47, 0.495, 0.535) * sky +
              0.12 + vec3(0.34, 0.33, 0.32) * (0.5 - 0.5 * normal.y), sun);
}

vec4 daylight(vec3 at, vec3 normal) { return daylight(at, normal, skyAt(at, normal)); }`;

const LIT_FRAGMENT = `${DAYLIGHT}
in vec3 point;
#ifdef STRANDS
flat in vec3 startPaint, endPaint;
flat in vec4 startTangent, endTangent;
#else
centroid in vec3 roundNormal, paint;
#endif
uniform int finish;
uniform bool hasPaleBack;
uniform vec3 target, gridOrigin;
uniform float convergence, gridSpacing, pixelRatio, pixelsPerUnit, radius;
out vec4 pixel;
${CAPSULE_HIT}

float lineCover(float place) {
  float footprint = max(pixelRatio * length(vec2(dFdx(place), dFdy(place))), 1e-9);
  return max(1.0 - abs(place - round(place)) / footprint, 0.0) * (1.0 - smoothstep(0.1, 0.3, footprint));
}

float ruling(vec3 normal) {
  vec3 level = abs(normal.y) > 0.999 ? vec3(1, 0, 0) : normalize(cross(UP, normal));
  vec2 place = (point - gridOrigin) * mat2x3(level, cross(normal, level)) / gridSpacing;
  return 0.15 * max(0.55 * max(lineCover(place.x), lineCover(place.y)),
                    1.3 * max(lineCover(place.x / 5.0), lineCover(place.y / 5.0)));
}

vec3 glossy(vec3 own, vec4 light, vec3 normal, float gloss) {
  vec3 eye = normalize(axes[2] + (target - point) * convergence);
  float facing = clamp(dot(eye, normal), 0.0, 1.0);
  float highlight = pow(max(dot(normal, normalize(eye + toward(sunLamps[0]))), 0.0), 32.0);
  return own * (light.rgb + 0.14 * facing) + gloss * 0.13 * highlight * light.a + 0.1 * pow(1.0 - facing, 4.0) * light.g;
}

#if defined(STRANDS)
void main() {
  Hit hit = hitCapsule();
  float cover = min(hit.margin * pixelsPerUnit + 0.5, 1.0);
  if (cover <= 0.0) discard;
  vec3 normal = hit.point - start - way * hit.along;
  if ((hit.along > 0.0 || startTangent.w > 0.0) && (hit.along < 1.0 || endTangent.w > 0.0)) {
    vec3 tangent = normalize(mix(startTangent.xyz, endTangent.xyz, hit.along) + 1e-12);
    normal -= tangent * dot(normal, tangent);
  }
  normal = normalize(normal);
  vec3 shade = glossy(mix(startPaint, endPaint, hit.along), daylight(hit.point, normal), normal, 1.0);
  pixel = vec4(toCode(shade), finish == GLASS_FINISH ? 0.3 * cover : cover);
}
#elif defined(BALLS)
void main() {
  vec2 offset = (gl_PointCoord - 0.5) * vec2(2, -2);
  float away = length(offset), cover = (1.0 - away) / max(fwidth(away), 1e-6) + 0.5;
  vec3 normal = mat3(axes[0], axes[1], axes[2]) * normalize(vec3(offset, sqrt(max(1.0 - away * away, 0.0))));
  // Light is taken on the sunny side, where the ball's own disc does not shade it.
  vec4 light = daylight(point + toward(sunLamps[0]) * 2.0 * radius, normal);
  if (away > 1.0) discard;
  pixel = vec4(toCode(glossy(paint, light, normal, 1.0)), cover);
}
#else
vec3 surfaceNormal() {
  if (finish >= PAINT_FINISH) return UP;
  if (finish >= FACETED_FINISH) return normalize(cross(normalize(dFdx(point)), normalize(dFdy(point))));
  return normalize(gl_FrontFacing ? roundNormal : -roundNormal);
}

void main() {
  vec3 normal = surfaceNormal(), own = max(paint, 0.0), shade;
  vec4 light = daylight(point, normal);
  if (finish == PAINT_FINISH) {
    shade = own * light.rgb;
  } else if (finish == FLOOR_FINISH) {
    shade = own * light.rgb * (1.0 - ruling(UP) * (1.0 - smoothstep(0.9, 2.6, length(point.xz))));
  } else if (finish == PANEL_FINISH) {
    shade = own * mix(light.rgb, vec3(1), 0.45 * (1.0 - normal.y)) * (1.0 - ruling(normal));
  } else {
    if (hasPaleBack && !gl_FrontFacing) own = 1.3 * pow(mix(sqrt(own), vec3(1), 0.35), vec3(2));
    shade = glossy(own, light, normal, finish == SHEET_FINISH ? 0.35 : 1.0);
  }
  pixel = vec4(toCode(shade), finish == GLASS_FINISH ? 0.3 : 1.0);
}
#endif`;

const SHADER_SOURCES = {
  litMesh: [PART_VERTEX, LIT_FRAGMENT, ""],
  litBalls: [PART_VERTEX, LIT_FRAGMENT, "#define BALLS"],
  litTrail: [TRAIL_VERTEX, LIT_FRAGMENT, ""],
  litStrands: [STRAND_VERTEX, LIT_FRAGMENT, "#define STRANDS"],
  depthMesh: [PART_VERTEX, DEPTH_FRAGMENT, ""],
  depthBalls: [PART_VERTEX, DEPTH_FRAGMENT, "#define BALLS"],
  depthStrands: [STRAND_VERTEX, DEPTH_FRAGMENT, "#define STRANDS"],
};

class Program {
  /** `name` is a key of SHADER_SOURCES. */
  constructor(gl, name) {
    const [vertex, fragment, defines] = SHADER_SOURCES[name];
    Object.assign(this, { gl, program: gl.createProgram(), setters: new Map() });
    const shaders = [[gl.VERTEX_SHADER, vertex], [gl.FRAGMENT_SHADER, fragment]].map(([type, source]) => {
      const shader = gl.createShader(type);
      gl.shaderSource(shader, `#version 300 es\n${defines}${SHADER_HEADER}${source}`);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
      return shader;
    });
    gl.linkProgram(this.program);
    if (!gl.getProgramParameter(this.program, gl.LINK_STATUS) && !gl.isContextLost()) {
      throw new Error(shaders.map((shader) => gl.getShaderInfoLog(shader)).join("") + gl.getProgramInfoLog(this.program));
    }
    for (let i = 0; i < gl.getProgramParameter(this.program, gl.ACTIVE_UNIFORMS); i++) this.learn(gl.getActiveUniform(this.program, i));
  }

  learn({ name, type }) {
    const { gl } = this, location = gl.getUniformLocation(this.program, name);
    const method = { [gl.FLOAT]: "uniform1f", [gl.FLOAT_VEC3]: "uniform3fv", [gl.FLOAT_VEC4]: "uniform4fv" }[type] ?? "uniform1i";
    this.setters.set(name.replace("[0]", ""),
      type === gl.FLOAT_MAT4 ? (value) => gl.uniformMatrix4fv(location, false, value) : (value) => gl[method](location, value));
  }

  /** Each set has values of uniforms by their names. Those that the program has no use for are passed over. */
  use(...sets) {
    this.gl.useProgram(this.program);
    for (const set of sets) for (const name in set) this.setters.get(name)?.(set[name]);
  }
}

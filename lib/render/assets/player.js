// Playing and scrubbing through the frames. The page's own script has a `drawFrame` that shows `frameIndex`.

const times = data.frames.map((frame) => frame / data.fps);
let frameIndex = 0;
let playing = null;

function showFrame(index) {
  frameIndex = clamp(index, 0, times.length - 1);
  const decimals = clamp(Math.ceil(Math.log10(data.fps)), 1, 9);
  byId("scrub").value = frameIndex;
  byId("clock").textContent = `frame ${data.frames[frameIndex]}\n${times[frameIndex].toFixed(decimals)} s`;
  drawFrame();
}

function pause() {
  cancelAnimationFrame(playing);
  playing = null;
  byId("play").textContent = "Play";
}

function seek(index) {
  pause();
  showFrame(index);
}

/** By the clock, so that a slow machine skips frames instead of playing slowly. */
function togglePlay() {
  if (playing) return seek(frameIndex);
  let time = times[frameIndex];
  let last = performance.now();
  byId("play").textContent = "Pause";
  const advance = () => {
    playing = requestAnimationFrame(advance);
    const now = performance.now();
    time = time >= times.at(-1) ? times[0] : time + ((now - last) / 1000) * data.speed * byId("rate").value;
    last = now;
    const index = nearestIndex(times, time);
    if (index !== frameIndex) showFrame(index);
  };
  advance();
}

byId("scrub").max = times.length - 1;
byId("scrub").addEventListener("input", ({ target }) => seek(Number(target.value)));
byId("play").addEventListener("click", togglePlay);
window.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step && event.key !== " ") return;
  // A control with the focus keeps only the keys that it has a use for.
  if (event.altKey || event.target.matches(step ? "select" : "select, button, [type=checkbox]")) return;
  event.preventDefault();
  if (step) seek(frameIndex + step);
  else togglePlay();
});

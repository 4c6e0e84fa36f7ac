// Unpacks what blobs.cpp packs. Each chunk is unpacked once, when one of its arrays is first asked for.

const chunkElements = [...document.querySelectorAll("script.chunk")];
const blobPlaces = data.blobs.map(([chunk, start, count, itemSize], index) => ({ chunk, start, count, itemSize, index }));
const blobsByChunk = groupBy(blobPlaces, ({ chunk }) => chunk);
const unpackedBlobs = [];

async function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** From planes of differences back to items. */
function joinPlanes(planes, bytes, itemSize) {
  for (let plane = 0, from = 0; plane < itemSize; plane++) {
    for (let to = plane, sum = 0; to < bytes.length; to += itemSize) bytes[to] = sum = (sum + planes[from++]) & 255;
  }
  return bytes;
}

const unpackChunk = remembered(async (chunk) => {
  const planes = await inflate(chunkElements[chunk].textContent);
  chunkElements[chunk].textContent = "";
  const buffer = new ArrayBuffer(planes.length);
  for (const { start, count, itemSize, index } of blobsByChunk.get(chunk)) {
    unpackedBlobs[index] = joinPlanes(planes.subarray(start), new Uint8Array(buffer, start, count * itemSize), itemSize);
  }
});

/** Once this has resolved, `blob` gives these arrays. */
const unpackBlobs = (indices) => Promise.all(indices.map((index) => unpackChunk(blobPlaces[index].chunk)));

/** One at a time, so that the page answers meanwhile. */
async function unpackAllBlobs() {
  for (const chunk of chunkElements.keys()) await unpackChunk(chunk);
}

/** A view of one of the page's arrays; nothing is copied. */
function blob(index, Type = Uint8Array) {
  const { buffer, byteOffset, length } = unpackedBlobs[index];
  return new Type(buffer, byteOffset, length / Type.BYTES_PER_ELEMENT);
}

const itemsIn = (index) => blobPlaces[index].count;

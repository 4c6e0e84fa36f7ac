// The page of a run whose frames are images.

function drawFrame() {
  byId("slide").src = `data:image/png;base64,${data.images[frameIndex]}`;
}

showFrame(0);

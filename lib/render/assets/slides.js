// The page of a run whose frames are images.

function drawFrame() {
  byId("slide").src = pngAddress(data.images[frameIndex]);
}

showFrame(0);

// For scripts/check-exports: plays a file in three.js, and prints for each time where its joints or its shown
// vertices are, by the name of their node. node in_three.js NPM_FOLDER FILE SECONDS...
const [folder, file, ...times] = process.argv.slice(2);
const bytes = require("fs").readFileSync(file);
const load = (name) => import(`${folder}/node_modules/three/${name}.js`);

async function open() {
  if (file.endsWith(".bvh")) {
    const { BVHLoader } = await load("examples/jsm/loaders/BVHLoader");
    const { skeleton, clip } = new BVHLoader().parse(bytes.toString());
    return [skeleton.bones[0], clip];
  }
  const { GLTFLoader } = await load("examples/jsm/loaders/GLTFLoader");
  const { scene, animations } = await new GLTFLoader().parseAsync(new Uint8Array(bytes).buffer, "");
  return [scene, animations[0]];
}

async function main() {
  const { AnimationMixer, LoopOnce, Vector3 } = await load("build/three.module");
  const [root, clip] = await open();
  const placesOf = (node) => {
    if (node.isBone) return [node.getWorldPosition(new Vector3())];
    if (!node.isMesh || node.matrixWorld.determinant() === 0) return [];
    const vertex = (_, i) => node.localToWorld(node.getVertexPosition(i, new Vector3()));
    return Array.from({ length: node.geometry.attributes.position.count }, vertex);
  };
  const mixer = new AnimationMixer(root);
  const action = Object.assign(mixer.clipAction(clip), { loop: LoopOnce, clampWhenFinished: true });
  const moments = times.map((time) => {
    action.reset().play();
    mixer.setTime(Number(time));
    root.updateMatrixWorld();
    const places = [];
    root.traverse((node) => places.push(...placesOf(node).map((place) => [node.name, place.toArray()])));
    return places;
  });
  console.log(JSON.stringify(moments));
}

main();

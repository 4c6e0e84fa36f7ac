// For scripts/check-exports: prints what Khronos's validator finds. node validate_gltf.js NPM_FOLDER FILE.glb
const [folder, file] = process.argv.slice(2);
const validator = require(require.resolve("gltf-validator", { paths: [folder] }));

validator
  .validateBytes(new Uint8Array(require("fs").readFileSync(file)))
  .then((report) => console.log(JSON.stringify(report.issues)));

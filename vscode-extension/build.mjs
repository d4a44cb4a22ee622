// Bundles the extension and its webviews into dist/, or with --tests the tests into dist/test/.
import { build } from "esbuild";
import fs from "node:fs";
import path from "node:path";
import process from "node:process";

const forNode = { bundle: true, platform: "node", target: "node20", logLevel: "warning" };

/** The licences of the packages that went into the bundles, which must ship with them. */
function thirdPartyNotices(results) {
  const packages = results
    .flatMap((result) => Object.keys(result.metafile.inputs))
    .flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []);
  return [...new Set(packages)]
    .sort()
    .map((folder) => {
      const licence = fs.readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
      if (!licence) throw new Error(`${folder} has no licence file`);
      const text = fs.readFileSync(path.join(folder, licence), "utf8");
      return `==== ${path.basename(folder)} ====\n\n${text}`;
    })
    .join("\n\n");
}

/** VS Code shows a README's images only from the web, and a broken icon for those in the package. */
function packagedReadme(imagesUrl) {
  return fs
    .readFileSync("README.md", "utf8")
    .replace(/^(!\[.*\])\(\.\.\/docs\/images\/(.*)\)\n\n/gm, (_image, caption, file) =>
      imagesUrl ? `${caption}(${imagesUrl}/${file})\n\n` : "",
    );
}

if (process.argv.includes("--tests")) {
  fs.rmSync("dist/test", { recursive: true, force: true });
  await build({
    ...forNode,
    // The second is for scripts/test-packages, and `npm test` does not run it.
    entryPoints: ["test/*.test.ts", "test/bundledServer.ts"],
    outdir: "dist/test",
    packages: "external",
    sourcemap: true,
  });
} else {
  fs.rmSync("dist", { recursive: true, force: true });
  // d3-flame-graph tells its nodes by their constructor's name.
  const shipped = { minify: true, keepNames: true, metafile: true };
  const results = await Promise.all([
    build({
      ...forNode,
      ...shipped,
      entryPoints: ["src/extension.ts"],
      outdir: "dist",
      external: ["vscode"],
    }),
    build({
      ...shipped,
      bundle: true,
      target: "es2022",
      logLevel: "warning",
      entryPoints: [
        "webview/flameGraph.ts",
        "webview/reaggregation.ts",
        "webview/timeline.ts",
        "webview/instructionTable.ts",
      ],
      outdir: "dist/webview",
    }),
  ]);
  fs.writeFileSync("dist/THIRD-PARTY.txt", thirdPartyNotices(results));
  fs.copyFileSync("../LICENSE", "dist/LICENSE.txt");
  // The package's walkthrough shares the manual's screenshots.
  fs.cpSync("../docs/images", "dist/images", { recursive: true });
  fs.writeFileSync("dist/README.md", packagedReadme(process.env.HEATLENS_IMAGES_URL));
}

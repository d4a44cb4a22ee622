import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { checkThatItRuns, findServer } from "../src/executable";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "heatlens-path-"));
const server = path.join(folder, "heatlens");
fs.writeFileSync(server, "", { mode: 0o755 });
after(() => fs.rmSync(folder, { recursive: true }));

test("the server is found on PATH or by its full path", () => {
  assert.equal(findServer("", [path.join(folder, "none"), folder].join(path.delimiter)), server);
  assert.equal(findServer(server, ""), server);
});

test("the bundled server comes before PATH, and the setting before both", () => {
  const bundled = path.join(folder, "bundled");
  const other = path.join(folder, "heatlens-next");
  assert.equal(findServer("heatlens", folder, bundled), server);
  for (const file of [bundled, other]) fs.writeFileSync(file, "", { mode: 0o755 });
  assert.equal(findServer("", folder, bundled), bundled);
  assert.equal(findServer("heatlens", folder, bundled), bundled);
  assert.equal(findServer(server, folder, bundled), server);
  assert.equal(findServer("heatlens-next", folder, bundled), other);
  assert.throws(() => findServer(`${server}.gone`, folder, bundled), /not an executable file/);
});

test("nothing is run from a relative place", () => {
  assert.throws(() => findServer("heatlens", path.relative(".", folder)), /no heatlens on PATH/);
  assert.throws(() => findServer("bin/heatlens", folder), /must be an absolute path/);
});

test("a directory is no server", () => {
  assert.throws(() => findServer(folder, ""), /not an executable file.*heatlens\.serverPath/);
});

test("a server that cannot run gives its own reason", async () => {
  const broken = path.join(folder, "broken");
  fs.writeFileSync(broken, "#!/bin/sh\necho no libLLVM >&2\nexit 127\n", { mode: 0o755 });
  await assert.rejects(checkThatItRuns(broken), /does not run: no libLLVM$/);
});

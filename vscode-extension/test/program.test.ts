import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { isNativeLaunch, parseCommand, programOf, withRedirections } from "../src/program";

test("a command is split as a shell would, and nothing is expanded", () => {
  assert.deepEqual(
    parseCommand(String.raw` "./my app" a\ b '' --n="1 \"2\""'|' *.txt $HOME ~ `).words,
    ["./my app", "a b", "", '--n=1 "2"|', "*.txt", "$HOME", "~"],
  );
});

test("a command that needs a shell is refused, not misread", () => {
  assert.throws(() => parseCommand("./app <"), /A file must follow </);
  assert.throws(() => parseCommand("make && ./app"), /sh -c/);
  assert.throws(() => parseCommand("./app 'open"), /closing ' is missing/);
});

test("each debugger's way to give arguments and variables is understood", () => {
  const wanted = {
    words: ["app", "a b", "c"],
    redirections: [],
    cwd: "/d",
    env: { A: "1=2" },
    build: "make",
  };
  const common = { program: "app", args: ["a b", "c"], cwd: "/d", preLaunchTask: "make" };
  assert.deepEqual(programOf({ ...common, environment: [{ name: "A", value: "1=2" }] }), wanted);
  assert.deepEqual(programOf({ ...common, args: "'a b' c", env: { A: "1=2" } }), wanted);
  assert.deepEqual(programOf({ ...common, env: ["A=1=2"] }), wanted);
});

test("redirections are understood in a command and in a list of arguments", () => {
  const redirections = [
    { operator: "<", file: "my input" },
    { operator: ">", file: "out" },
    { operator: "2>&1", file: "" },
  ];
  assert.deepEqual(parseCommand("app '<b>' x2<'my input' > out 2>&1"), {
    words: ["app", "<b>", "x2"],
    redirections,
  });
  const launch = programOf({ program: "app", args: ["<b>", "<", "my input", ">out", "2>&1"] });
  assert.deepEqual([launch.words, launch.redirections], [["app", "<b>"], redirections]);
});

test("a redirected file's name is not expanded", () => {
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "heatlens-"));
  fs.writeFileSync(path.join(cwd, "$HOME *"), "text");
  const [program = "", ...args] = withRedirections(parseCommand("cat < '$HOME *' > 'a;b'"));
  execFileSync(program, args, { cwd });
  assert.equal(fs.readFileSync(path.join(cwd, "a;b"), "utf8"), "text");
  fs.rmSync(cwd, { recursive: true });
});

test("only configurations that launch native code are offered", () => {
  assert(isNativeLaunch({ type: "lldb-dap", request: "launch", program: "app" }));
  assert(!isNativeLaunch({ type: "cppdbg", request: "attach", program: "app" }));
  assert(!isNativeLaunch({ type: "node", request: "launch", program: "app.js" }));
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { isNativeLaunch, programOf, splitWords } from "../src/program";

test("a command is split as a shell would, and nothing is expanded", () => {
  assert.deepEqual(splitWords(String.raw` "./my app" a\ b '' --n="1 \"2\""'|' *.txt $HOME ~ `), [
    "./my app",
    "a b",
    "",
    '--n=1 "2"|',
    "*.txt",
    "$HOME",
    "~",
  ]);
});

test("a command that needs a shell is refused, not misread", () => {
  assert.throws(() => splitWords("./app <input"), /Quote the </);
  assert.throws(() => splitWords("make && ./app"), /sh -c/);
  assert.throws(() => splitWords("./app 'open"), /closing ' is missing/);
});

test("each debugger's way to give arguments and variables is understood", () => {
  const wanted = { words: ["app", "a b", "c"], cwd: "/d", env: { A: "1=2" }, build: "make" };
  const common = { program: "app", args: ["a b", "c"], cwd: "/d", preLaunchTask: "make" };
  assert.deepEqual(programOf({ ...common, environment: [{ name: "A", value: "1=2" }] }), wanted);
  assert.deepEqual(programOf({ ...common, args: "'a b' c", env: { A: "1=2" } }), wanted);
  assert.deepEqual(programOf({ ...common, env: ["A=1=2"] }), wanted);
});

test("only configurations that launch native code are offered", () => {
  assert(isNativeLaunch({ type: "lldb-dap", request: "launch", program: "app" }));
  assert(!isNativeLaunch({ type: "cppdbg", request: "attach", program: "app" }));
  assert(!isNativeLaunch({ type: "node", request: "launch", program: "app.js" }));
});

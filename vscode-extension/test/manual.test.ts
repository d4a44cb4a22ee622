import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { repository } from "./example";

const read = (file: string) => fs.readFileSync(path.join(repository, file), "utf8");
const manual = read("docs/vscode.md");
const { contributes } = JSON.parse(read("vscode-extension/package.json")) as {
  contributes: {
    commands: { command: string; title: string }[];
    configuration: { properties: object };
  };
};

test("the manual lists exactly the extension's commands", () => {
  const rows = manual.matchAll(/^\| ([^|]+) \|[^|]+\| `(heatlens\.\w+)` \|$/gm);
  assert.deepEqual(
    [...rows].map(([, title, command]) => [title, command]),
    contributes.commands.map(({ title, command }) => [title, command]),
  );
});

test("the manual lists exactly the extension's settings", () => {
  assert.deepEqual(
    read("docs/settings.md")
      .match(/(?<=^\| `)[a-z]\w+(?=` \|)/gm)
      ?.map((key) => `heatlens.${key}`)
      .sort(),
    Object.keys(contributes.configuration.properties).sort(),
  );
});

test("the schema of .heatlens.yaml has the settings that the manual says", () => {
  const keys = Object.keys(contributes.configuration.properties).map((key) => key.split(".")[1]);
  const schema = JSON.parse(read("vscode-extension/schemas/heatlens.schema.json")) as {
    properties: object;
  };
  assert.deepEqual(Object.keys(schema.properties), keys.slice(0, keys.indexOf("baseBinary") + 1));
});

// `heatlens mcp`, through the protocol's own clients of the current and the previous revision.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as PreviousClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as PreviousTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { repository } from "./example";
import { eventually } from "./workbench";

const command = path.resolve(repository, process.env.HEATLENS_SERVER ?? "build/bin/heatlens");
const identity = { name: "test", version: "1" };

const program = `#include <stdio.h>
int main(void) {
  unsigned long sum = 0;
  for (volatile int round = 0; round < 4; ++round)
    for (long at = sum = 0; at < 20000000; ++at) sum = sum * sum + at;
  printf("%lu\\n", sum);
}
`;
const patch = `--- a/app.c
+++ b/app.c
@@ -4 +4 @@
-  for (volatile int round = 0; round < 4; ++round)
+  for (volatile int round = 0; round < 1; ++round)
`;

interface Launch {
  command: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
}
interface CallOptions {
  signal?: AbortSignal;
  onprogress?: () => void;
}
/** Each client checks a result against the tool's schema, once it has listed the tools. */
interface Agent {
  listTools(): Promise<{ tools: { name: string; annotations?: { readOnlyHint?: boolean } }[] }>;
  call(name: string, given: Record<string, unknown>, options?: CallOptions): Promise<unknown>;
  close(): Promise<void>;
}

async function current(launch: Launch): Promise<Agent> {
  const client = new Client(identity, { versionNegotiation: { mode: "auto" } });
  await client.connect(new StdioClientTransport(launch));
  assert.equal(client.getNegotiatedProtocolVersion(), "2026-07-28");
  return {
    listTools: () => client.listTools(),
    call: (name, given, options) => client.callTool({ name, arguments: given }, options),
    close: () => client.close(),
  };
}

async function previous(launch: Launch): Promise<Agent> {
  const client = new PreviousClient(identity);
  await client.connect(new PreviousTransport(launch));
  return {
    listTools: () => client.listTools(),
    call: (name, given, options) => client.callTool({ name, arguments: given }, undefined, options),
    close: () => client.close(),
  };
}

for (const connect of [current, previous]) {
  test(`an agent of the ${connect.name} revision records, tries and cancels`, async (context) => {
    const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "heatlens-mcp-")));
    const cwd = path.join(home, "project");
    fs.mkdirSync(cwd);
    fs.writeFileSync(path.join(cwd, "app.c"), program);
    fs.writeFileSync(path.join(cwd, "Makefile"), "app: app.c\n\t$(CC) -O2 -g app.c -o app\n");
    execFileSync("make", { cwd });
    const env = { XDG_CACHE_HOME: home, XDG_DATA_HOME: path.join(home, "data") };
    const agent = await connect({ command, args: ["mcp"], cwd, env });
    context.after(async () => {
      await agent.close();
      fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    });
    const answer = async (name: string, given: Record<string, unknown>) => {
      const result = (await agent.call(name, given)) as { structuredContent?: object };
      assert(result.structuredContent, JSON.stringify(result));
      return result.structuredContent;
    };

    const { tools } = await agent.listTools();
    assert.deepEqual(
      tools.filter((tool) => !tool.annotations?.readOnlyHint).map((tool) => tool.name),
      ["record", "try", "race"],
    );
    await answer("record", { command: ["./app"] });
    const { findings } = (await answer("findings", {})) as { findings: { source: string[] }[] };
    assert.match(findings[0]?.source[0] ?? "", /^5: .*sum \* sum/);

    const tried = await answer("try", { command: ["./app"], patch, seconds: 2 });
    assert((tried as { best: { high: number } }).best.high < 0.8, JSON.stringify(tried));
    assert.equal(fs.readFileSync(path.join(cwd, "app.c"), "utf8"), program);

    const cancelling = new AbortController();
    let reports = 0;
    const long = agent.call(
      "record",
      { command: ["sh", "-c", "echo $$ >pid; exec sleep 600"] },
      { signal: cancelling.signal, onprogress: () => ++reports },
    );
    await eventually(() => assert(reports > 1));
    const sleeper = await eventually(() => {
      const id = fs.readFileSync(path.join(cwd, "pid"), "utf8").trim();
      assert(id);
      return `/proc/${id}`;
    });
    cancelling.abort();
    await assert.rejects(long);
    await eventually(() => assert(!fs.existsSync(sleeper)));
    await answer("record", { command: ["./app"] });
  });
}

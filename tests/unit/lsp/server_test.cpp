#include "lsp/server/server.h"

#include "lsp/features/features.h"
#include "rpc/framing.h"
#include "tests/support/manual_loop.h"
#include "tests/support/scratch.h"

#include <catch2/catch.hpp>

using namespace heatlens;

namespace {

struct Served : Scratch {
  Served() {
    write("app.prof", "[main:1 @ leaf]:70:1\n 1: 70\n[other:1 @ leaf]:5:1\n 1: 5\n");
    addFeatures(server);
  }

  void send(Json message) {
    message["jsonrpc"] = "2.0";
    server.rpc.receive(framed(message.dump()));
  }
  void notify(const char *method, const Json &params) {
    send({{"method", method}, {"params", params}});
  }
  int start(const char *method, const Json &params) {
    send({{"id", ++lastId}, {"method", method}, {"params", params}});
    return lastId;
  }

  /// All that were sent for it.
  Json repliesTo(int id) const {
    Json replies = Json::array();
    for (const llvm::StringRef frame : llvm::drop_begin(llvm::split(loop.sent, "Content-Length")))
      if (const Json message = Json::parse(frame.split("\r\n\r\n").second);
          !message.contains("method") && message["id"] == id)
        replies.push_back(message);
    return replies;
  }
  Json ask(const char *method, const Json &params = Json::object()) {
    const int id = start(method, params);
    loop.run();
    const Json replies = repliesTo(id);
    REQUIRE(replies.size() == 1);
    return replies[0].contains("error") ? replies[0]["error"] : replies[0]["result"];
  }

  void initialize() {
    ask("initialize", {{"rootUri", "file://" + root()},
                       {"capabilities", Json::object()},
                       {"initializationOptions", {{"ports", false}, {"evictions", false}}}});
    notify("initialized", Json::object());
  }
  void open() {
    initialize();
    notify("textDocument/didOpen",
           {{"textDocument", {{"uri", document["uri"]}, {"version", 1}, {"text", source}}}});
    loop.run();
  }
  /// Its number from 0, and its count.
  Json sampledLine() {
    const Json lines = ask("heatlens/fileHeat", {{"textDocument", document}})["lines"];
    return lines.empty() ? Json() : Json{lines[0]["line"], lines[0]["count"]};
  }
  Json command(const char *name, const Json &argument) {
    return ask("workspace/executeCommand",
               {{"command", name}, {"arguments", Json::array({argument})}});
  }

  const std::string source = "int leaf(int x) {\n  return x * 3;\n}\n";
  const Json document = {{"uri", "file://" + write("a.c", source)}};
  ManualLoop loop;
  Server server = {loop, {}};
  int lastId = 0;
};

} // namespace

TEST_CASE_METHOD(Served, "requests are refused before initialize and after shutdown") {
  CHECK(ask("heatlens/status")["code"] == -32002);
  initialize();
  CHECK(server.exitStatus() == 1);
  ask("shutdown");
  CHECK(ask("heatlens/status")["code"] == -32600);
  CHECK(server.exitStatus() == 0);
}

TEST_CASE_METHOD(Served, "a request waits for the profile, and a cancelled one is answered once") {
  initialize();
  const int kept = start("heatlens/flameGraph", Json::object());
  const int cancelled = start("heatlens/flameGraph", Json::object());
  CHECK(repliesTo(kept).empty());
  notify("$/cancelRequest", {{"id", cancelled}});
  loop.run();
  CHECK(repliesTo(kept).at(0)["result"]["value"] == 75);
  REQUIRE(repliesTo(cancelled).size() == 1);
  CHECK(repliesTo(cancelled)[0]["error"]["code"] == -32800);
}

TEST_CASE_METHOD(Served, "a pin narrows the counts, and an edit moves them") {
  open();
  CHECK(sampledLine() == Json{1, 75});
  command("heatlens.pinContext", {{"frames", Json::array({{{"name", "other"}}})}});
  CHECK(sampledLine() == Json{1, 5});
  const Json start = {{"line", 0}, {"character", 0}};
  notify("textDocument/didChange",
         {{"textDocument", {{"uri", document["uri"]}, {"version", 2}}},
          {"contentChanges",
           Json::array({{{"range", {{"start", start}, {"end", start}}}, {"text", "\n"}}})}});
  command("heatlens.unpinContext", Json::object());
  CHECK(sampledLine() == Json{2, 75});
}

TEST_CASE_METHOD(Served, "a profile that breaks leaves its counts, and says so") {
  open();
  write("app.prof", "leaf:70:1\n 1: garbage\n");
  command("heatlens.reload", Json::object());
  CHECK(ask("heatlens/status")["folders"][0]["state"] == "error");
  CHECK(sampledLine() == Json{1, 75});
}

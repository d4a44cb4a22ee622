#include "lsp/features/features.h"
#include "lsp/features/markup.h"
#include "lsp/protocol.h"
#include "lsp/workspace/frames.h"
#include "providers/hotness/captions.h"
#include "providers/hotness/temperature.h"
#include "providers/wording.h"

namespace heatlens {
namespace {

class HeatHover {
public:
  HeatHover(const Document &document, uint32_t line, Markup &out)
      : document_(document), heat_(*document.heat().result), index_(*heat_.snapshot.index),
        line_(line), out_(out) {}

  void write(llvm::StringRef word) {
    const LineHeat *line = lineAt(document_, line_);
    const FunctionHeat *function = functionAt(document_, line_);
    const std::optional<uint32_t> original = document_.heat().lines->originalOf(line_);
    const bool startsFunction = function && function->line == original;
    if (line && line->count)
      writeCount(*line);
    if (const auto change = document_.changes().find(original.value_or(0));
        change != document_.changes().end())
      out_.paragraph()
          .bold(change->second.label())
          .plain(text(" against the base: {0} of the profile before, {1} now{2}",
                      percent(change->second.baseShare), percent(change->second.share),
                      change->second.isSignificant ? "" : ", which is within sampling noise"));
    if (!original && staleLines(document_).contains(line_))
      out_.paragraph().bold("Stale").plain(" · this line has changed since it was profiled");
    if (function && (startsFunction || function->state != FunctionHeat::State::Ok))
      out_.paragraph()
          .code(displayName(index_, function->names.front()))
          .plain(": " + sharesOf(function->totals, index_.info()) + doubtsOf(*function));
    if (line && line->count)
      writeContexts(line->contexts);
    else if (startsFunction)
      writeContexts(function->contexts);
    if (line)
      writeCalls(*line);
    writeEvictions(document_, line_, word, out_);
    writeInstructions(document_, line_, out_);
    if (!out_.empty())
      writeFootnote();
  }

private:
  void writeCount(const LineHeat &line) {
    std::string temperature = temperatureOf(*line.count, index_.info().summary);
    temperature[0] = llvm::toUpper(temperature[0]);
    out_.paragraph().bold(temperature).plain(" · count ").bold(exactCount(*line.count));
    if (index_.info().has(ProfileInfo::Time) && *line.count > 0)
      out_.plain(text(" ({0}, {1})", countLabel(*line.count, true),
                      percent(index_.info().shareOf(*line.count))));
    out_.plain(line.rank ? text(" · #{0:N} of {1} in this file", line.rank,
                                plural(heat_.sampledLines, "line"))
                         : " · compiled, but never sampled");
  }

  void writeContexts(const ContextTally &tally) {
    if (tally.maxDepth() < 2)
      return;
    const std::vector<Context> contexts = tally.hottest();
    out_.paragraph().plain(describe(tally));
    if (out_.hasLinks() && tally.size() > contexts.size())
      out_.plain(" · ").link("more", "heatlens.showContexts",
                             {{"uri", document_.uri}, {"line", line_ - 1}});
    for (size_t which = 0; which < contexts.size(); ++which) {
      const Context &context = contexts[which];
      out_.item().bold(percent(tally.shareOf(context)));
      const char *separator = " ";
      for (const Step &step : abbreviate(index_, contexts, which)) {
        out_.plain(std::exchange(separator, " › "));
        step.position ? writeFrame(step.label, context, *step.position) : void(out_.plain("…"));
      }
      out_.plain(text(" · depth {0}", context.frames.size()));
      if (out_.hasLinks())
        out_.plain(" · ").link("pin", "heatlens.pinContext", pinArgument(document_, context));
    }
  }

  void writeFrame(llvm::StringRef label, const Context &context, size_t position) {
    const Frame &frame = context.frames[position];
    Json argument = {{"folder", document_.folder()->uri}, {"name", index_.name(frame.function)}};
    if (position + 1 < context.frames.size())
      argument["offset"] = frame.callSite.offset;
    out_.link(label, "heatlens.openFrame", argument);
  }

  void writeCalls(const LineHeat &line) {
    constexpr size_t mostShown = 4;
    if (line.callees.empty())
      return;
    out_.paragraph().plain("Calls");
    if (line.callSamples)
      out_.plain(text(", with {0} of the profile under them",
                      percent(index_.info().shareOf(line.callSamples))));
    for (const Neighbour &callee : llvm::ArrayRef(line.callees).take_front(mostShown)) {
      out_.item();
      writeFrame(shortName(displayName(index_, callee.function), 60), {{{callee.function}}}, 0);
      if (callee.samples)
        out_.plain(" · " + percent(index_.info().shareOf(callee.samples)));
      if (callee.calls)
        out_.plain(" · " + plural(callee.calls, "call"));
      if (callee.isInlined)
        out_.plain(" · inlined");
    }
    if (line.callees.size() > mostShown)
      out_.item().plain(text("and {0:N} more", line.callees.size() - mostShown));
  }

  void writeFootnote() {
    if (!heat_.snapshot.pin.steps.empty())
      out_.paragraph()
          .plain("Only under the pinned ")
          .code(pinJson(index_, heat_.snapshot.pin)["label"].get<std::string>());
    if (document_.isLoading())
      out_.paragraph().plain("Still looking for other functions of the same name.");
    for (const Problem &problem : heat_.file->problems)
      if (problem.severity != Problem::Severity::Info)
        out_.paragraph().plain("⚠ " + problem.message);
    out_.paragraph().plain(text("heatlens: {0}", meaningOfCounts(index_.info())));
  }

  const Document &document_;
  const FileHeat &heat_;
  const ProfileIndex &index_;
  const uint32_t line_;
  Markup &out_;
};

} // namespace

void addHover(Server &server) {
  server.rpc.onRequest(
      "textDocument/hover",
      server.withDocument([&server](Document &document, const Json &params, Reply reply) {
        const uint32_t line = lineOf(params.at("position"));
        Markup out(server.client);
        if (document.heat())
          HeatHover(document, line, out)
              .write(document.text.wordAt(params.at("position"), server.client.encoding()));
        else if (document.code.ports())
          writeInstructions(document, line, out);
        else if (document.isLoading())
          out.plain("heatlens is still reading the profile and this file.");
        reply(out.empty() ? Json() : Json{{"contents", out.json()}});
      }));
}

} // namespace heatlens

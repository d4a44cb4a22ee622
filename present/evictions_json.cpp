#include "present/evictions_json.h"

#include "indexer/names/names.h"
#include "present/eviction_stories.h"
#include "present/json_stream.h"
#include "present/value_words.h"

namespace heatlens {
namespace {

/// Writes one function's entries of each list.
class FunctionWriter {
public:
  FunctionWriter(const FileEvictions &file, const FunctionEvictions &function, JsonStream &json)
      : file_(file), function_(function), allocation_(*function.allocation), json_(json),
        hasFigures_(file.hasProfile() && function.isProfiledCode) {}

  void writeSummary() {
    const Score &score = allocation_.score;
    json_.object([&] {
      putPlace(allocation_.place);
      json_.put("name", allocation_.name);
      json_.put("displayName", displayNameOf(allocation_.name));
      json_.put("score", score.total());
      json_.attributeObject("scoreParts", [&] {
        json_.put("loads", score.loads);
        json_.put("stores", score.stores);
        json_.put("copies", score.copies);
        json_.put("cheapRematerializations", score.cheapRematerializations);
        json_.put("otherRematerializations", score.otherRematerializations);
      });
      json_.putOrNull("measuredCost", hasFigures_, function_.measuredCost);
      json_.attribute("matchesBinary", function_.matchesBinary);
      json_.putObjects("loops", allocation_.loops, [&](const LoopPressure &loop) {
        putPlace(loop.place);
        json_.putObjects("pressure", loop.pressures, [&](const Pressure &pressure) {
          json_.put("kind", pressure.kind);
          json_.put("live", pressure.live);
          json_.put("registers", pressure.available);
        });
      });
    });
  }

  void writeEvictions() { writeLosses(/*isForHint=*/false); }
  void writeHintEvictions() { writeLosses(/*isForHint=*/true); }

  void writeSpills() {
    for (uint32_t index = 0; index < allocation_.spills.size(); ++index)
      json_.object([&] {
        const Spill &spill = allocation_.spills[index];
        json_.put("function", allocation_.name);
        json_.put("kind", spill.isReload ? "reload" : "spill");
        putPlace(spill.place);
        putValue(spill.value);
        json_.put("folded", spill.isFolded);
        json_.putOrNull("count", hasFigures_, function_.countOf(index));
        const bool isExact = hasFigures_ && !function_.executions.empty();
        json_.putOrNull("executions", isExact, isExact ? function_.executions[index] : 0);
        json_.putOrNull("share", hasFigures_,
                        function_.shares.empty() ? 0 : function_.shares[index]);
        json_.put("frequency", spill.frequency);
        json_.put("hot", llvm::is_contained(function_.hotSpills, index));
        json_.putObjects("coldCalls", coldCallsBehind(file_, function_, index), [&](uint32_t call) {
          putPlace(allocation_.calls[call].place);
          json_.put("callee", allocation_.calls[call].callee);
        });
      });
  }

private:
  void writeLosses(bool isForHint) {
    for (const Eviction &eviction : allocation_.evictions)
      for (const LiveRange &victim : eviction.victims)
        if (eviction.isForHint == isForHint)
          json_.object([&] {
            json_.put("function", allocation_.name);
            json_.put("register", eviction.registerName);
            putPlace(eviction.winner.hottestUse);
            json_.put("decision", &eviction - allocation_.evictions.data());
            json_.attributeObject("winner", [&] { putRange(eviction.winner); });
            json_.attributeObject("victim", [&] {
              putRange(victim);
              json_.put("fate", nameOf(victim.fate));
              putUnlessEmpty("register", victim.finalRegister);
            });
          });
  }

  void putUnlessEmpty(llvm::StringRef key, const std::string &text) {
    json_.putOrNull(key, !text.empty(), text);
  }

  void putPlace(uint32_t place) {
    const Place *shown = function_.names.shownPlace(place == none ? allocation_.place : place);
    putUnlessEmpty("file", shown ? function_.names.pathOf(*shown) : "");
    json_.putOrNull("line", shown, shown ? shown->line : 0);
  }

  void putValue(uint32_t index) {
    const Value &value = allocation_.values[index];
    const ValueNames &names = function_.names;
    putUnlessEmpty("variable", value.variable);
    json_.put("label", shortLabel(names.nameOf(index)));
    json_.put("derived", value.isDerived);
    putUnlessEmpty("inlinedFrom", value.inlinedFrom);
    putUnlessEmpty("expression", value.variable.empty() ? names.expressionOf(index) : "");
    const uint32_t place = value.computedAt == none ? value.declaration : value.computedAt;
    if (place == none)
      return json_.attribute("position", nullptr);
    json_.attributeObject("position", [&] {
      putPlace(place);
      json_.put("column", names.shownPlace(place)->column);
    });
  }

  void putRange(const LiveRange &range) {
    const RangeFeatures &features = range.features;
    const Place *use = function_.names.shownPlace(range.hottestUse);
    putValue(range.value);
    json_.put("weight", range.weight);
    json_.putOrNull("line", use, use ? use->line : 0);
    json_.put("firstLine", range.firstLine);
    json_.put("lastLine", range.lastLine);
    json_.attributeObject("features", [&] {
      json_.put("reads", features.reads);
      json_.put("writes", features.writes);
      json_.put("readWrites", features.readWrites);
      json_.put("inductionUpdates", features.inductionUpdates);
      json_.put("hintWeight", features.hintWeight);
      json_.put("brokenHints", features.brokenHints);
      json_.put("startFrequency", features.startFrequency);
      json_.put("endFrequency", features.endFrequency);
      json_.put("hottestFrequency", features.hottestFrequency);
      json_.put("size", features.size);
      json_.put("rematerializable", features.isRematerializable);
    });
  }

  const FileEvictions &file_;
  const FunctionEvictions &function_;
  const FunctionAllocation &allocation_;
  JsonStream &json_;
  const bool hasFigures_;
};

} // namespace

std::string evictionsJson(const FileEvictions &file,
                          llvm::ArrayRef<const FunctionEvictions *> functions,
                          llvm::ArrayRef<Remark> remarks, llvm::ArrayRef<Advice> advice) {
  return JsonStream::objectText([&](JsonStream &json) {
    const auto putList = [&](llvm::StringRef key, void (FunctionWriter::*write)()) {
      json.attributeArray(key, [&] {
        for (const FunctionEvictions *function : functions)
          (FunctionWriter(file, *function, json).*write)();
      });
    };
    json.put("file", file.code->path);
    json.put("problems", file.problems);
    putList("functions", &FunctionWriter::writeSummary);
    putList("evictions", &FunctionWriter::writeEvictions);
    putList("hintEvictions", &FunctionWriter::writeHintEvictions);
    putList("spills", &FunctionWriter::writeSpills);
    json.putObjects("remarks", remarks, [&](const Remark &remark) {
      json.put("pass", remark.pass);
      json.put("line", remark.line);
      json.put("column", remark.column);
      json.put("message", remark.message);
    });
    if (!advice.empty())
      json.putObjects("advice", advice, [&](const Advice &tried) {
        json.put("function", functions.front()->allocation->name);
        json.put("kind", tried.kind);
        json.put("text", tried.words.str());
        json.put("helps", tried.helps);
        json.putOrNull("score", tried.score.has_value(), tried.score.value_or(0));
      });
  });
}

} // namespace heatlens

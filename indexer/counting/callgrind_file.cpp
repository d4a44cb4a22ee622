#include "indexer/counting/callgrind_file.h"

#include "indexer/counting/counted_binary.h"
#include "indexer/profile/record.h"
#include "indexer/support/files.h"
#include "indexer/support/units.h"

namespace heatlens {
namespace {

using llvm::StringRef;

std::vector<std::string> wordsIn(StringRef value) {
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(value, words);
  return {words.begin(), words.end()};
}

CountedModule countedModule(const std::string &path, const CallgrindCounts::Object &object) {
  CountedBinary binary(path);
  std::map<uint64_t, uint64_t> executions;
  std::set<const SymbolTable::Symbol *> functions;
  for (const auto &[place, count] : object.costs) {
    addCount(executions[place.address], count);
    if (const auto names = binary.symbols.around(place.address); !names.empty())
      functions.insert(&SymbolTable::best(names, ""));
  }
  std::map<uint64_t, uint64_t> taken;
  for (const auto &[ends, count] : object.jumps)
    addCount(taken[ends.first], count);
  // By default Callgrind counts a linker's stub on the instruction that leads to it.
  const auto countOf = [&](const Instruction &instruction) {
    const uint64_t count = executions[instruction.address];
    const bool isAlwaysTaken =
        instruction.flow == Instruction::Flow::Call || instruction.flow == Instruction::Flow::Jump;
    const auto known = taken.find(instruction.address);
    return isAlwaysTaken && known != taken.end() ? std::min(count, known->second) : count;
  };
  for (const SymbolTable::Symbol *symbol : functions) {
    const std::vector<Instruction> code = binary.decode(*symbol);
    std::vector<uint64_t> counts;
    for (const Instruction &instruction : code)
      counts.push_back(countOf(instruction));
    binary.addFunction(*symbol, code, counts);
  }
  for (const auto &[ends, count] : object.jumps)
    binary.addJump({ends.first, ends.second, count});
  return binary.finish();
}

} // namespace

ExactCounts CallgrindCounts::exact(llvm::function_ref<bool(const std::string &)> isWanted) const {
  ExactCounts result = {Engine::Callgrind};
  for (const auto &[path, object] : objects)
    if (isWanted(path))
      result.modules.push_back(countedModule(path, object));
    else
      for (const auto &[place, count] : object.costs)
        addCount(result.otherInstructions, count);
  return result;
}

bool looksLikeCallgrind(StringRef start) {
  start = start.take_front(4096);
  start.consume_front("\xef\xbb\xbf");
  return start.ltrim().starts_with("# callgrind format") ||
         (!start.contains('\0') && (start.starts_with("events: ") || start.contains("\nevents: ") ||
                                    start.contains("\ncreator: callgrind")));
}

CallgrindParser::CallgrindParser(std::string name, CallgrindCounts &counts)
    : name_(std::move(name)), counts_(counts) {
  for (const auto &[id, known] : llvm::enumerate(counts.names))
    ids_[known] = id;
}

void CallgrindParser::addLine(StringRef line, uint64_t number) {
  number_ = number;
  line = line.trim();
  if (line.empty() || line.starts_with("#"))
    return;
  hasTotals_ = line.starts_with("totals:") || line.starts_with("summary:");
  if (!llvm::isAlpha(line.front()))
    return addCosts(line);
  const StringRef key = line.take_while(llvm::isAlnum);
  StringRef value = line.drop_front(key.size());
  if (value.consume_front(":"))
    addHeader(key, value.trim());
  else if (value.consume_front("="))
    addAssociation(key, value.trim());
  else
    reject("expected a name with '=' or ':', or a line of costs");
}

void CallgrindParser::finish() {
  if (!column_)
    reject("it does not name its events");
  counts_.isWhole &= hasTotals_;
}

void CallgrindParser::addHeader(StringRef key, StringRef value) {
  if (key == "cmd") {
    counts_.command = value;
  } else if (key == "positions") {
    positions_ = wordsIn(value);
  } else if (key == "events") {
    counts_.events = wordsIn(value);
    if (counts_.event.empty() && !counts_.events.empty())
      counts_.event = counts_.events.front();
    column_ = llvm::find(counts_.events, counts_.event) - counts_.events.begin();
    if (column_ == counts_.events.size())
      fail("{0}: it has no event '{1}', only {2}", name_, counts_.event,
           llvm::join(counts_.events, ", "));
  }
}

void CallgrindParser::addAssociation(StringRef key, StringRef value) {
  if (key == "ob") {
    object_ = nameOf(Objects, value);
  } else if (key == "fl") {
    place_.file = place_.functionFile = nameOf(Files, value);
  } else if (key == "fi" || key == "fe") {
    place_.file = nameOf(Files, value);
  } else if (key == "fn") {
    place_.function = nameOf(Functions, value);
  } else if (key == "cob") {
    calledObject_ = nameOf(Objects, value);
  } else if (key == "cfi" || key == "cfl") {
    calledFile_ = nameOf(Files, value);
  } else if (key == "cfn") {
    calledFunction_ = nameOf(Functions, value);
  } else if (key == "jfi" || key == "jfn") {
    nameOf(key == "jfi" ? Files : Functions, value);
  } else if (key == "calls" || key == "jump" || key == "jcnd") {
    uint64_t count = takeNumber(value);
    // Callgrind writes "taken/executed", and its manual "executed taken".
    if (key == "jcnd") {
      value.consume_front("/");
      count = std::min(count, takeNumber(value));
    }
    pending_ = Pending{takePosition(value), count, key == "calls"};
    counts_.hasJumps |= key != "calls";
  }
}

void CallgrindParser::addCosts(StringRef line) {
  if (!column_)
    reject("costs come before the line 'events:'");
  last_ = takePosition(line);
  const std::optional<Pending> pending = std::exchange(pending_, std::nullopt);
  if (pending)
    return addPending(*pending);
  uint64_t cost = 0;
  for (size_t column = 0; column <= *column_; ++column)
    cost = line.empty() ? 0 : takeNumber(line);
  place_.address = last_.address;
  place_.line = last_.line;
  if (cost > 0)
    addCount(counts_.objects[counts_.names[object_]].costs[place_], cost);
}

void CallgrindParser::addPending(const Pending &pending) {
  const uint32_t target = std::exchange(calledObject_, std::nullopt).value_or(object_);
  const uint32_t file = std::exchange(calledFile_, std::nullopt).value_or(place_.file);
  if (pending.isCall)
    counts_.firstLines.try_emplace({calledFunction_, file}, pending.target.line);
  const auto add = [&](uint32_t object, uint64_t from, uint64_t to) {
    addCount(counts_.objects[counts_.names[object]].jumps[{from, to}], pending.count);
  };
  add(object_, last_.address, target == object_ ? pending.target.address : 0);
  if (target != object_)
    add(target, 0, pending.target.address);
}

// "(12) name" gives a name a number, and "(12)" repeats it.
uint32_t CallgrindParser::nameOf(Kind kind, StringRef written) {
  std::optional<uint64_t> abbreviation;
  if (written.size() > 2 && written.front() == '(' && llvm::isDigit(written[1])) {
    written = written.drop_front();
    abbreviation = takeNumber(written);
    written = written.drop_front(written.starts_with(")")).trim();
    if (written.empty())
      return abbreviations_[{kind, *abbreviation}];
  }
  // The depth of a recursion, or its callers.
  if (kind == Functions)
    written = written.split('\'').first;
  const auto [known, isNew] =
      ids_.try_emplace(written == "???" ? "" : written.str(), counts_.names.size());
  if (isNew)
    counts_.names.push_back(known->first);
  if (abbreviation)
    abbreviations_[{kind, *abbreviation}] = known->second;
  return known->second;
}

CallgrindParser::Position CallgrindParser::takePosition(StringRef &rest) const {
  Position position = last_;
  uint64_t unused = 0;
  for (const std::string &kind : positions_) {
    uint64_t &value = kind == "instr" ? position.address : kind == "line" ? position.line : unused;
    if (rest.consume_front("*"))
      rest = rest.ltrim();
    else if (rest.consume_front("+"))
      value += takeNumber(rest);
    else if (rest.consume_front("-"))
      value -= takeNumber(rest);
    else
      value = takeNumber(rest);
  }
  return position;
}

uint64_t CallgrindParser::takeNumber(StringRef &rest) const {
  uint64_t value = 0;
  const unsigned radix = rest.consume_front("0x") ? 16 : 10;
  if (!rest.consume_front(".") && rest.consumeInteger(radix, value))
    reject(text("expected a number at '{0}'", printable(rest.take_front(20))));
  rest = rest.ltrim();
  return value;
}

void CallgrindParser::reject(const std::string &cause) const {
  fail("{0}:{1}: this is not valid output of Callgrind: {2}", name_, number_, cause);
}

} // namespace heatlens

#include "providers/project/history.h"

#include "indexer/jobs/process.h"
#include "indexer/jobs/store.h"
#include "indexer/names/names.h"
#include "indexer/source/reanchor.h"
#include "indexer/source/stored_route.h"
#include "indexer/support/archive.h"
#include "providers/project/code_library.h"

#include "indexer/migrations/migrations.h"
#include "providers/project/derived.h"
#include <llvm/Support/xxhash.h>

namespace heatlens {
namespace {

std::string keyOf(const char *kind, const ProfileIndex &index, const std::string &path) {
  return text("{0} {1} {2}", kind, originalFingerprint(index), path);
}

std::optional<std::string> keptFor(const char *kind, const ProfileIndex &index,
                                   const std::string &path, const PathMap &paths) {
  const std::string key = keyOf(kind, index, path);
  if (std::optional<std::string> content = store::kept(key, ownerOf(index)))
    return content;
  std::vector<std::string> otherKeys = {migrations::keyByIdentity(kind, index.info(), path)};
  for (const std::string &former : paths.formerPathsOf(path))
    otherKeys.push_back(keyOf(kind, index, former));
  for (const std::string &other : otherKeys)
    if (std::optional<std::string> content = store::kept(other)) {
      store::keep(key, *content, ownerOf(index));
      return content;
    }
  return std::nullopt;
}

std::string keyOfText(llvm::StringRef content) {
  return text("content {0}", llvm::xxh3_64bits(content));
}

std::optional<std::string> committedText(const std::string &path, const std::string &md5,
                                         const Progress &progress) {
  try {
    std::string content = runProgram({"git", "-C", llvm::sys::path::parent_path(path).str(), "-c",
                                      "protocol.allow=never", "cat-file", "blob",
                                      "HEAD:./" + llvm::sys::path::filename(path).str()},
                                     progress);
    return hasMd5(content, md5) ? std::optional(std::move(content)) : std::nullopt;
  } catch (const Error &) {
    return std::nullopt;
  }
}

std::string wordOf(llvm::StringRef function) {
  const std::string shown = displayNameOf(function);
  return shown.ends_with("lambda") || llvm::StringRef(shown).contains("operator") ||
                 definingWordsOf(function).empty()
             ? ""
             : definingWordsOf(function).back();
}

std::map<uint32_t, FunctionClues> cluesOf(const MappedFile &file, const ProfileIndex &index,
                                          llvm::ArrayRef<CodePointer> units) {
  std::map<uint32_t, FunctionClues> functions;
  for (const CodePointer &unit : units) {
    std::vector<bool> isOwn;
    for (const std::string &path : unit->paths)
      isOwn.push_back(
          llvm::any_of(file.ids, [&](uint32_t id) { return file.map->buildPath(id) == path; }));
    for (const FunctionCode &function : unit->code.functions) {
      std::vector<bool> isSampled;
      for (const CodeScope &scope : function.scopes)
        isSampled.push_back(!index.findVariants(scope.function).empty());
      const auto cluesAt = [&](uint32_t scope, uint32_t fileIndex, uint32_t line) -> LineClues * {
        if (scope == none || !isOwn[fileIndex] || !isSampled[scope] ||
            line < function.scopes[scope].functionLine)
          return nullptr;
        const auto [entry, isNew] = functions.try_emplace(function.scopes[scope].functionLine);
        if (isNew)
          entry->second.word = wordOf(function.scopes[scope].function);
        return &entry->second.lines[line];
      };
      for (const CodeRow &row : function.rows)
        if (LineClues *clues = cluesAt(row.scope, row.file, row.line); clues && row.column)
          clues->columns.insert(row.column);
      for (const CodeScope &scope : function.scopes)
        if (LineClues *clues = cluesAt(scope.parent, scope.callFile, scope.callLine);
            clues && !wordOf(scope.function).empty())
          clues->words.insert(wordOf(scope.function));
    }
  }
  return functions;
}

} // namespace

bool restoreProfiledText(MappedFile &file, const Sources &sources, const Progress &progress) {
  const ProfileIndex &index = *sources.index();
  CodeLibrary &code = sources.code();
  // GCC gives no checksums. Then a file is suspect if it is newer than the binary.
  const std::string key = file.md5.empty() ? keyOf("text", index, file.path) : file.md5;
  std::optional<std::string> original =
      file.md5.empty()  ? keptFor("text", index, file.path, sources.inputs().paths())
      : file.hasChanged ? store::kept(file.md5, ownerOf(index))
                        : std::nullopt;
  if (!original && file.hasChanged)
    original = committedText(file.path, file.md5, progress);
  if (!original && (file.hasChanged || (file.md5.empty() && code.isOlderThan(file.path)))) {
    const auto clues = cluesOf(file, index, code.inBinary(file, progress));
    if (Reanchored guess = clues.empty() ? Reanchored() : reanchor(clues, file.content);
        guess.hasMoved || (file.hasChanged && !clues.empty())) {
      file.problems.push_back(Problem::warning(Problem::Code::Reanchored));
      file.content = std::move(guess.original);
      file.origin = MappedFile::Origin::Guess;
      file.hasChanged = false;
      return true;
    }
    if (file.hasChanged)
      return false;
  }
  if (!original)
    store::keep(key, file.content, ownerOf(index));
  file.content = std::move(original).value_or(file.content);
  file.hasChanged = false;
  return true;
}

void keepMapping(const MappedFile &file, llvm::ArrayRef<FunctionId> callees,
                 const Sources &sources) {
  const ProfileIndex &index = *sources.index();
  if (KeptMapping::of(file.path, index, sources.inputs().paths()))
    return;
  UnitMap unit;
  unit.internFile(file.path);
  SiteTable table = file.map->sitesOf(file.functions);
  table.merge(file.map->sitesOf(callees));
  for (const auto &[function, sites] : table)
    for (Definition definition :
         sites) { // NOLINT(performance-for-range-copy): it gets other files.
      definition.name = index.name(function);
      definition.file = unit.internFile(file.map->buildPath(definition.file));
      for (Spot &spot : definition.spots)
        spot.file = unit.internFile(file.map->buildPath(spot.file));
      unit.definitions.push_back(std::move(definition));
    }
  const KeptMapping kept = {keyOfText(file.content), packed(unit),
                            file.origin == MappedFile::Origin::Binary ? sources.code().buildName()
                                                                      : ""};
  store::keep(kept.text, file.content, ownerOf(index));
  store::keep(keyOf("mapping", index, file.path), packed(kept), ownerOf(index));
}

std::optional<KeptMapping> KeptMapping::of(const std::string &path, const ProfileIndex &index,
                                           const PathMap &paths) {
  const std::optional<std::string> stored = keptFor("mapping", index, path, paths);
  if (!stored)
    return std::nullopt;
  ByteReader bytes(*stored);
  KeptMapping kept;
  for (std::string *field : {&kept.text, &kept.unit, &kept.build})
    *field = bytes.atEnd() ? "" : bytes.sizedString();
  return kept;
}

bool KeptMapping::isOf(llvm::StringRef content) const { return text == keyOfText(content); }

std::optional<MappedFile> KeptMapping::open(const std::string &path, const IndexPointer &index,
                                            const PathMap &paths, const Progress &progress) const {
  std::optional<std::string> original = store::kept(text, ownerOf(*index));
  if (!original)
    return std::nullopt;
  const auto map = std::make_shared<SourceMap>(index, std::make_shared<StoredRoute>(unit, paths));
  return MappedFile{map->load(path, progress), path, std::move(*original), map,
                    MappedFile::Origin::Store};
}

} // namespace heatlens

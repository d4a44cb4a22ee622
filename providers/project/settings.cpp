#include "providers/project/settings.h"

#include "indexer/support/files.h"
#include "indexer/support/own_code.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLParser.h>
#include <llvm/Support/YAMLTraits.h>

namespace heatlens {
namespace {

namespace yaml = llvm::yaml;
using llvm::sys::path::parent_path;

constexpr size_t mostSettingsBytes = 1 << 20;

/// Walks the two levels that settings have. yaml::Input would recurse as deep as the file nests.
class SettingsParser {
public:
  SettingsParser(const std::string &path, llvm::StringRef content, std::vector<Problem> &problems)
      : path_(path), problems_(problems), stream_(content, sources_) {
    sources_.setDiagHandler(
        [](const llvm::SMDiagnostic &diagnostic, void *self) {
          auto &parser = *static_cast<SettingsParser *>(self);
          parser.syntaxError_ =
              text("{0}:{1}: {2}", parser.path_, diagnostic.getLineNo(), diagnostic.getMessage());
        },
        this);
  }

  Settings parse() {
    Settings settings;
    forEachEntry(stream_.begin()->getRoot(), [&](const std::string &key, yaml::Node *value) {
      if (const auto *known = std::ranges::find(settingKeys, key, &SettingKey::name);
          known != settingKeys.end())
        settings.*known->member = scalar(value);
      else if (const auto *list = std::ranges::find(pathListKeys, key, &PathListKey::name);
               list != pathListKeys.end())
        settings.*list->member = scalars(value);
      else if (key == "pathMap")
        forEachEntry(value, [&](const std::string &from, yaml::Node *to) {
          settings.pathMap[from] = scalar(to);
        });
      else
        skipUnknown(key, value);
    });
    return settings;
  }

private:
  void forEachEntry(yaml::Node *node,
                    llvm::function_ref<void(const std::string &, yaml::Node *)> visit) {
    if (auto *mapping = llvm::dyn_cast_or_null<yaml::MappingNode>(node))
      for (yaml::KeyValueNode &entry : *mapping) {
        const std::string key = scalar(entry.getKey());
        visit(key, entry.getValue());
      }
    else if (!llvm::isa_and_nonnull<yaml::NullNode>(node))
      reject(node, "expected lines of the form 'key: value'");
    if (!syntaxError_.empty())
      throw Error(syntaxError_);
  }

  std::string scalar(yaml::Node *node) {
    llvm::SmallString<128> storage;
    if (const auto *value = llvm::dyn_cast_or_null<yaml::ScalarNode>(node))
      return yaml::isNull(value->getRawValue()) ? "" : value->getValue(storage).str();
    if (!llvm::isa_and_nonnull<yaml::NullNode>(node))
      reject(node, "expected one value");
    return "";
  }

  void skipUnknown(const std::string &key, yaml::Node *value) {
    if (!llvm::isa_and_nonnull<yaml::ScalarNode, yaml::NullNode>(value))
      reject(value, text("unknown key '{0}'. The keys are {1}.", key,
                         llvm::join(namesOfSettings(), ", ")));
    problems_.push_back(Problem::warning(Problem::Code::UnknownKey, path_, key));
  }

  std::vector<std::string> scalars(yaml::Node *node) {
    std::vector<std::string> values;
    if (auto *list = llvm::dyn_cast_or_null<yaml::SequenceNode>(node))
      for (yaml::Node &entry : *list)
        values.push_back(scalar(&entry));
    else
      values.push_back(scalar(node));
    std::erase(values, "");
    return values;
  }

  [[noreturn]] void reject(yaml::Node *node, const std::string &cause) {
    if (syntaxError_.empty())
      stream_.printError(node, cause);
    throw Error(syntaxError_);
  }

  const std::string &path_;
  std::vector<Problem> &problems_;
  std::string syntaxError_;
  llvm::SourceMgr sources_;
  yaml::Stream stream_;
};

} // namespace

std::vector<std::string> namesOfSettings() {
  std::vector<std::string> names;
  for (const SettingKey &key : settingKeys)
    names.emplace_back(key.name);
  names.emplace_back("pathMap");
  for (const PathListKey &key : pathListKeys)
    names.emplace_back(key.name);
  return names;
}

Settings Settings::resolved(const std::string &directory) const {
  // Links stay, so that pointing one at another profile is noticed.
  const auto resolve = [&](const std::string &path) {
    llvm::SmallString<128> result;
    llvm::sys::fs::expand_tilde(path, result);
    result = joinPath(directory, result);
    llvm::sys::path::remove_dots(result);
    return path.empty() ? path : result.str().str();
  };
  Settings result = *this;
  for (const SettingKey &key : settingKeys)
    if (const std::string &value = this->*key.member;
        key.isPath && value != noFile &&
        !(key.member == &Settings::base && value == previousRecording))
      result.*key.member = resolve(this->*key.member);
  if (llvm::sys::path::filename(result.compileCommandsDir) == "compile_commands.json")
    result.compileCommandsDir = parent_path(result.compileCommandsDir).str();
  for (const PathListKey &key : pathListKeys)
    for (std::string &path : result.*key.member)
      path = canonicalPath(resolve(path));
  for (const auto &[from, to] : pathMap)
    result.pathMap[from] = resolve(to.empty() ? "." : to);
  return result;
}

Settings readSettingsFile(const std::string &path, std::vector<Problem> &problems) {
  if (FileStamp::of(path).size > mostSettingsBytes)
    fail("{0}: larger than the limit of {1:N} bytes", path, mostSettingsBytes);
  return SettingsParser(path, readFile(path), problems).parse().resolved(parent_path(path).str());
}

std::string nearestFolderWith(llvm::StringRef name, llvm::StringRef start) {
  for (; !start.empty(); start = parent_path(start))
    if (llvm::sys::fs::exists(joinPath(start, name)))
      return start.str();
  return "";
}

std::string rootFor(const std::string &file, const std::string &current, const Settings &given) {
  for (const llvm::StringRef start : {parent_path(file), llvm::StringRef(current)})
    if (std::string folder = nearestFolderWith(settingsFileName, start); !folder.empty())
      return folder;
  const std::string profileFolder = parent_path(given.profile).str();
  // As for perf itself, a recording in the current folder is the one that is meant.
  if (file.empty() ||
      (given.profile.empty() && llvm::sys::fs::exists(joinPath(current, "perf.data"))))
    return current;
  for (const std::string &folder :
       {current, nearestFolderWith(".git", parent_path(file)), profileFolder})
    if (folder != "/" && isInside(file, folder))
      return folder;
  // A library's header is only compiled as part of the project that the user is in.
  const bool isLibrary = isSystemFile(file) || !given.compileCommandsDir.empty();
  return isLibrary ? current : parent_path(file).str();
}

} // namespace heatlens

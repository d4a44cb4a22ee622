#include "mcp/abridge.h"

namespace heatlens {
namespace {

bool isUsedVerbatim(llvm::StringRef key) {
  return llvm::is_contained(
      {"patch", "flags", "buildLines", "environment", "launcher", "afterBuild", "file"}, key);
}

Json rounded(double number) {
  constexpr double scale = 1e4;
  // A tiny share must not become none at all.
  return std::abs(number) < 1 / scale ? number : std::round(number * scale) / scale;
}

} // namespace

Json picked(const Json &object, llvm::ArrayRef<const char *> keys) {
  Json part = Json::object();
  for (const char *key : keys)
    if (object.contains(key))
      part[key] = object[key];
  return part;
}

Json pickedOfEach(const Json &list, llvm::ArrayRef<const char *> keys) {
  Json parts = Json::array();
  for (const Json &entry : list)
    parts.push_back(picked(entry, keys));
  return parts;
}

Json abridged(const Json &value, size_t mostEntries) {
  constexpr size_t longestText = 600;
  if (value.is_number_float())
    return rounded(value);
  if (value.is_string() && value.get_ref<const std::string &>().size() > longestText)
    return value.get_ref<const std::string &>().substr(0, longestText) + "…";
  if (value.is_primitive())
    return value;
  Json shorter(value.type());
  for (const auto &[key, part] : value.items()) {
    if (value.is_array()) {
      shorter.push_back(abridged(part, mostEntries));
    } else if (isUsedVerbatim(key)) {
      shorter[key] = part;
    } else if (part.is_array() && part.size() > mostEntries) {
      shorter[key] = abridged(Json::array_t(part.begin(), part.begin() + mostEntries), mostEntries);
      shorter[key + "Omitted"] = part.size() - mostEntries;
    } else {
      shorter[key] = abridged(part, mostEntries);
    }
  }
  return shorter;
}

ListPage pageOfList(const Json &list, size_t offset, size_t limit, size_t mostBytes,
                    llvm::function_ref<Json(const Json &)> finish) {
  ListPage page;
  size_t bytes = 0;
  for (size_t at = offset; at < list.size(); ++at) {
    Json entry = finish(list[at]);
    bytes += serialize(entry).size();
    if (at > offset && (at - offset >= limit || bytes > mostBytes)) {
      page.nextOffset = at;
      break;
    }
    page.entries.push_back(std::move(entry));
  }
  return page;
}

} // namespace heatlens

// An agent pays for each byte that it reads. These cut the JSON of the command line down to a few
// kilobytes, and always say what they left out.
#pragma once

#include "present/json.h"

namespace heatlens {

/// Only those of the keys that the object has.
Json picked(const Json &object, llvm::ArrayRef<const char *> keys);
/// The same for each entry of a list.
Json pickedOfEach(const Json &list, llvm::ArrayRef<const char *> keys);

/// Rounds fractions and shortens long texts, but not those that are to be used as they are, such as
/// a patch. A list under `key` keeps `mostEntries`, and `keyOmitted` counts the rest.
Json abridged(const Json &value, size_t mostEntries);

struct ListPage {
  Json entries = Json::array();
  /// Where the next page starts, if there is one.
  std::optional<size_t> nextOffset;
};
/// Up to `limit` entries from `offset`, each through `finish`. It has at least one, and no more
/// than fit in `mostBytes`.
ListPage pageOfList(const Json &list, size_t offset, size_t limit, size_t mostBytes,
                    llvm::function_ref<Json(const Json &)> finish);

} // namespace heatlens

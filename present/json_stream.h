#pragma once

#include "present/json.h"

#include <llvm/Support/JSON.h>

namespace heatlens {

/// Writes JSON as it goes, since a tree of ten thousand entries takes longer to build than they do.
class JsonStream : public llvm::json::OStream {
public:
  /// The text of the object whose members `write` adds.
  static std::string objectText(llvm::function_ref<void(JsonStream &)> write);

  template <typename Value> void put(llvm::StringRef key, const Value &value) {
    if constexpr (std::is_integral_v<Value>) {
      attribute(key, value);
    } else if constexpr (std::is_convertible_v<Value, std::string> &&
                         !std::is_same_v<Value, Json>) {
      putText(key, value);
    } else {
      attributeBegin(key);
      rawValue(serialize(value));
      attributeEnd();
    }
  }

  template <typename Value> void putOrNull(llvm::StringRef key, bool isKnown, const Value &value) {
    isKnown ? put(key, value) : attribute(key, nullptr);
  }

  /// A list with one object for each of `entries`, whose members `write` adds.
  template <typename Entries, typename Write>
  void putObjects(llvm::StringRef key, const Entries &entries, const Write &write) {
    attributeArray(key, [&] {
      for (const auto &entry : entries)
        object([&] { write(entry); });
    });
  }

private:
  using OStream::OStream;
  void putText(llvm::StringRef key, llvm::StringRef text);
};

} // namespace heatlens

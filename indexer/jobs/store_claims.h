// Which profile needs which entries of the store.
//
// A recording is known by its content, and is looked for in each folder where it was opened, under
// any name. Once it is in none, its builds go, since they are large. Its index and texts stay for a
// month, so that a recording that was only moved still opens with its lines, and claims them again.
//
// Any other profile may live on in a converted copy, so what it claims stays for good. So does all
// that was in the store before there were claims.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <string>

namespace heatlens::store {

/// A profile that entries are kept for.
struct Owner {
  /// ProfileInfo::fingerprint.
  uint64_t fingerprint = 0;
  std::string path;
};

/// `entries` are paths in the store. Call it before making them. Throws if it cannot be noted.
void claim(const Owner &owner, llvm::ArrayRef<std::string> entries);
/// If the profile has claims, it keeps them where it is now.
void noteSeen(const Owner &owner);

enum class Dropping { AfterAMonth, AtOnce };
/// Deletes what no profile needs any more.
void dropUnneeded(Dropping when);

} // namespace heatlens::store

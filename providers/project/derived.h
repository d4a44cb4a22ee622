#pragma once

#include "indexer/index/profile_index.h"
#include "indexer/jobs/store_claims.h"

/// What heatlens writes from a profile is that profile still: it gets the same kept source text,
/// and does not replace its origin as a folder's profile just by being newer.
namespace heatlens {

/// `written` is what the file at `path` now holds.
void noteDerived(const ProfileIndex &origin, const ProfileIndex &written, const std::string &path);

bool isDerived(const std::string &path);

/// The fingerprint of the profile that this one was made from, or else its own.
uint64_t originalFingerprint(const ProfileIndex &index);

/// For what is kept in the store for this profile.
store::Owner ownerOf(const ProfileIndex &index);

} // namespace heatlens

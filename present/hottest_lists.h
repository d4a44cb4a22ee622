#pragma once

#include "present/page.h"
#include "queries/hottest.h"

namespace heatlens {

Page pageOf(const ProfileIndex &index, llvm::ArrayRef<HotFunction> functions);
Page pageOf(const ProfileIndex &index, llvm::ArrayRef<FollowedHotLine> lines,
            const std::string &folder);
Page pageOf(const ProfileIndex &index, llvm::ArrayRef<Group> groups, Grouping grouping);

/// For `top --json`.
Json jsonOf(const ProfileIndex &index, llvm::ArrayRef<HotFunction> functions);
Json jsonOf(const ProfileIndex &index, llvm::ArrayRef<FollowedHotLine> lines);
Json jsonOf(const ProfileIndex &index, llvm::ArrayRef<Group> groups, Grouping grouping);

/// The entries of heatlens/hottest, without their locations.
Json entryOf(const ProfileIndex &index, const HotFunction &function);
Json entryOf(const ProfileIndex &index, const FollowedHotLine &line, bool isCompared);

} // namespace heatlens

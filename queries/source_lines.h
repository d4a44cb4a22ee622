#pragma once

#include <map>
#include <string>

/// What does the source say there?
namespace heatlens {

/// By number, as they are on disk now. Lines that the file lacks are left out.
std::map<uint32_t, std::string> askSourceLines(const std::string &path, uint32_t first,
                                               uint32_t last);

} // namespace heatlens

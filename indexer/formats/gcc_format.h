#pragma once

#include <cstdint>

/// The sections of GCC's sample profiles, in their order.
namespace heatlens::gcc_format {

constexpr uint32_t summaryTag = 0xa8000000;
constexpr uint32_t namesTag = 0xaa000000;
constexpr uint32_t functionsTag = 0xac000000;
constexpr uint32_t modulesTag = 0xae000000;

} // namespace heatlens::gcc_format

// The little of DWARF's call frame information that finding callers on x86-64 needs. The C++
// runtime's unwinder would tell only where a stack's frames are, at about a microsecond each, and
// not the rules that can be kept.
#pragma once

#include <cstdint>

namespace heatlens::preload {

/// How to get from a function to its caller.
struct FrameRule {
  enum class Base : uint8_t { Unknown, StackPointer, FramePointer };

  /// From the base to the caller's stack pointer. The return address lies just below that.
  int32_t size = 0;
  /// From there to the caller's frame pointer, or 0 if that is still in its register.
  int16_t savedFramePointer = 0;
  Base base = Base::Unknown;
};

/// `header` is the .eh_frame_hdr of the module that has the instruction.
FrameRule ruleAt(uintptr_t instruction, const void *header);

} // namespace heatlens::preload

#pragma once

#include "present/page.h"

namespace heatlens {

/// For a terminal or a text file. Each block but a table and a flame graph is one line.
std::string terminalTextOf(const Page &page, bool hasColour);

/// Pads by characters, where formatv would pad by bytes.
std::string padded(llvm::StringRef text, size_t width);

} // namespace heatlens

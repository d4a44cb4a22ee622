#pragma once

#include "indexer/support/error.h"

#include <clang/Basic/Diagnostic.h>
#include <clang/Frontend/CompilerInvocation.h>

namespace heatlens {

/// What the workers that run Clang share.

class FirstError : public clang::DiagnosticConsumer {
public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &diagnostic) override;

  std::string message;
};

/// Undoes what -Xclang may have asked for: outputs, plugins and precompiled inputs. Debug
/// information then names files as they are here.
void disarm(clang::CompilerInvocation &invocation);

std::vector<const char *> pointersTo(const std::vector<std::string> &words);

} // namespace heatlens

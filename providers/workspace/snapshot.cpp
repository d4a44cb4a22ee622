#include "providers/workspace/snapshot.h"

#include "indexer/recording/read_recording.h"

namespace heatlens {

Snapshot openBase(const Inputs &inputs, const Progress &progress, ExportedIndex exported) {
  Settings settings = inputs.settings();
  if (settings.base.empty() || settings.base == noFile)
    return {};
  settings.profile = settings.base;
  // A recording names its own binary. A sample profile without one is mapped as the new one is.
  const bool isRecording =
      looksLikeRecording(openProfileFile(settings.base).readUpTo(0, recordingStartBytes));
  if (!settings.baseBinary.empty() || isRecording)
    settings.binary = settings.baseBinary.empty() ? noFile.str() : settings.baseBinary;
  const auto own = std::make_shared<Inputs>(inputs.root(), settings, "the base");
  const IndexPointer index =
      openProfile(settings.base, progress, own->recordingOptions(), exported);
  return {index, std::make_shared<Sources>(own, index, progress)};
}

} // namespace heatlens

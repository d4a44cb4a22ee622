#include "indexer/measurements/exegesis.h"

#include "indexer/support/error.h"
#include "indexer/support/files.h"

#include <llvm/Support/YAMLTraits.h>

#include <cmath>
#include <llvm/ObjectYAML/YAML.h>

namespace heatlens {
namespace {

struct Key {
  Measurement &measurement;
};

} // namespace
} // namespace heatlens

LLVM_YAML_IS_SEQUENCE_VECTOR(heatlens::MeasuredValue)
LLVM_YAML_IS_DOCUMENT_LIST_VECTOR(heatlens::Measurement)

namespace llvm::yaml {

template <> struct MappingTraits<heatlens::MeasuredValue> {
  static void mapping(IO &io, heatlens::MeasuredValue &measured) {
    io.mapRequired("key", measured.key);
    io.mapRequired("value", measured.value);
    if (!std::isfinite(measured.value))
      io.setError("a value is not a finite number");
  }
};

template <> struct MappingTraits<heatlens::Key> {
  static void mapping(IO &io, heatlens::Key &key) {
    io.mapRequired("instructions", key.measurement.instructions);
    io.mapOptional("config", key.measurement.config);
    if (std::vector<std::string> noValues; io.outputting())
      io.mapRequired("register_initial_values", noValues);
  }
};

template <> struct MappingTraits<heatlens::Measurement> {
  static void mapping(IO &io, heatlens::Measurement &measurement) {
    heatlens::Key key = {measurement};
    io.mapRequired("mode", measurement.mode);
    io.mapRequired("key", key);
    io.mapRequired("cpu_name", measurement.cpu);
    io.mapRequired("llvm_triple", measurement.triple);
    io.mapRequired("measurements", measurement.values);
    io.mapOptional("error", measurement.error);
    io.mapOptional("info", measurement.info);
    // llvm-exegesis insists on these.
    if (unsigned repeats = 1; io.outputting()) {
      BinaryRef code(arrayRefFromStringRef(measurement.code));
      io.mapRequired("min_instructions", repeats);
      io.mapRequired("assembled_snippet", code);
    }
    if (!io.error() &&
        !is_contained({"latency", "uops", "inverse_throughput"}, StringRef(measurement.mode)))
      io.setError("the mode is not latency, uops or inverse_throughput");
    if (!io.error() && measurement.instructions.empty())
      io.setError("a measurement has no instruction");
  }
};

} // namespace llvm::yaml

namespace heatlens {

/// llvm-exegesis refuses a file with two modes, unless all but one have errors.
constexpr llvm::StringLiteral otherMode = "Valid, but llvm-exegesis analyses one mode at a time";

std::string yamlOf(std::vector<Measurement> measurements) {
  for (Measurement &measurement : measurements)
    if (measurement.mode != measurements.front().mode)
      measurement.error = otherMode;
  std::string yaml;
  llvm::raw_string_ostream stream(yaml);
  llvm::yaml::Output output(stream, nullptr, /*WrapColumn=*/200);
  output << measurements;
  return yaml;
}

std::vector<Measurement> ReadMeasurements::run(JobTrace &) const {
  const std::string content = readFile(path);
  std::string error;
  llvm::yaml::Input input(
      content, nullptr,
      [](const llvm::SMDiagnostic &diagnostic, void *first) {
        if (auto &error = *static_cast<std::string *>(first);
            error.empty() && diagnostic.getKind() == llvm::SourceMgr::DK_Error)
          error = text("{0}: {1}", diagnostic.getLineNo(), diagnostic.getMessage());
      },
      &error);
  input.setAllowUnknownKeys(true);
  std::vector<Measurement> measurements;
  input >> measurements;
  if (input.error() || measurements.empty())
    fail("{0}:{1}; expected the YAML that llvm-exegesis writes", path,
         error.empty() ? "1: no measurements" : error);
  for (Measurement &measurement : measurements)
    if (measurement.error == otherMode)
      measurement.error.clear();
  return measurements;
}

} // namespace heatlens

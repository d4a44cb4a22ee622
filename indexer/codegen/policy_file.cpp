#include "indexer/codegen/policy_file.h"

#include "indexer/support/error.h"
#include "indexer/support/files.h"

#include <nlohmann/json.hpp>

namespace heatlens {
namespace {

using Document = nlohmann::ordered_json;

constexpr int formatVersion = 1;
constexpr uint64_t mostBytes = 1 << 20;

FunctionPolicy policyOf(const Document &entry, const std::string &path) {
  FunctionPolicy policy = {entry.at("name").get<std::string>(), entry.value("file", ""),
                           std::vector<double>(policyFeatures.size())};
  for (const auto &[feature, weight] : entry.at("weights").get_ref<const Document::object_t &>()) {
    const auto *known = llvm::find(policyFeatures, feature);
    if (known == policyFeatures.end())
      fail("{0}: there is no feature '{1}'", path, feature);
    policy.weights[known - policyFeatures.begin()] = weight.get<double>();
  }
  return policy;
}

} // namespace

std::vector<FunctionPolicy> readPolicyFile(const std::string &path) {
  if (InputFile(path).size() > mostBytes)
    fail("{0}: this is no policy: it is past the limit of {1:N} bytes", path, mostBytes);
  std::vector<FunctionPolicy> policies;
  try {
    const Document document = Document::parse(readFile(path));
    if (const int version = document.value("version", formatVersion); version != formatVersion)
      fail("{0}: this policy has the format version {1}, and this heatlens reads {2}", path,
           version, formatVersion);
    if (!document.contains("functions") && document.size() > size_t(document.contains("version")))
      fail("{0}: this is no policy of 'heatlens tune': it has no list of functions", path);
    if (document.contains("functions"))
      for (const Document &entry : document["functions"])
        policies.push_back(policyOf(entry, path));
  } catch (const Document::exception &error) {
    fail("{0}: this is no policy of 'heatlens tune': {1}", path,
         llvm::StringRef(error.what()).split("] ").second);
  }
  return policies;
}

std::string policyFileText(llvm::ArrayRef<FunctionPolicy> policies) {
  Document document = {{"version", formatVersion}, {"functions", Document::array()}};
  for (const FunctionPolicy &policy : policies) {
    Document &entry = document["functions"].emplace_back(Document{{"name", policy.function}});
    if (!policy.file.empty())
      entry["file"] = policy.file;
    entry["weights"] = Document::object();
    for (const auto &[feature, weight] : llvm::zip(policyFeatures, policy.weights))
      if (weight != 0)
        entry["weights"][feature] = weight;
  }
  return document.dump(2, ' ', false, Document::error_handler_t::replace) + "\n";
}

} // namespace heatlens

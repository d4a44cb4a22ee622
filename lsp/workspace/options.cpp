#include "lsp/workspace/options.h"
#include "present/analysis.h"

namespace heatlens {

Options Options::overriddenBy(const Json &json) const {
  Options result = *this;
  const auto take = [&]<typename Value>(const char *key, Value &value) {
    if (!json.contains(key) || json[key].empty() || json[key] == Json(Json::value_t::string))
      return;
    try {
      value = json[key].get<Value>();
    } catch (const Json::exception &) {
      result.problems.push_back(
          Problem::warning(Problem::Code::WrongSettingType, key, Json(value).type_name()));
    }
  };
  for (const SettingKey &key : settingKeys)
    take(key.name, result.inputs.*key.member);
  for (const PathListKey &key : pathListKeys)
    take(key.name, result.inputs.*key.member);
  take("pathMap", result.inputs.pathMap);
  take("codeLens", result.codeLens);
  take("inlayHints", result.inlayHints);
  for (const Analysis &analysis : analyses()) {
    bool isOn = result.disabled.erase(analysis.name) == 0;
    take(analysis.name, isOn);
    if (!isOn)
      result.disabled.insert(analysis.name);
  }
  take("callHierarchy", result.callHierarchy);
  return result;
}

} // namespace heatlens

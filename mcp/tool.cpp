#include "mcp/tool.h"

namespace heatlens {
namespace {

using FieldType = ToolField::Type;

Json schemaOf(FieldType type) {
  switch (type) {
  case FieldType::Text:
    return {{"type", "string"}};
  case FieldType::Number:
    return {{"type", "number"}};
  case FieldType::Count:
    return {{"type", "integer"}, {"minimum", 0}};
  case FieldType::Flag:
    return {{"type", "boolean"}};
  case FieldType::Texts:
    return {{"type", "array"}, {"items", schemaOf(FieldType::Text)}};
  case FieldType::Objects:
    return {{"type", "array"}, {"items", schemaOf(FieldType::Object)}};
  case FieldType::Object:
    break;
  }
  return {{"type", "object"}};
}

Json schemaOf(llvm::ArrayRef<ToolField> fields, bool allowsNull) {
  Json schema = {{"type", "object"}, {"additionalProperties", false}};
  for (const ToolField &field : fields) {
    Json &property = schema["properties"][field.name] = schemaOf(field.type);
    property["description"] = field.description;
    if (field.isRequired)
      schema["required"].push_back(field.name);
    else if (allowsNull)
      property["type"] = Json::array({property["type"], "null"});
  }
  return schema;
}

bool isText(const Json &value) {
  return value.is_string() && !llvm::StringRef(value.get_ref<const std::string &>()).contains('\0');
}

/// What the value would have to be, or null if it is that.
const char *typeMissedBy(const Json &value, FieldType type) {
  constexpr int largest = 1'000'000'000;
  const bool isInRange = value.is_number() && value >= 0 && value <= largest;
  switch (type) {
  case FieldType::Text:
    return isText(value) ? nullptr : "a string";
  case FieldType::Number:
    return isInRange ? nullptr : "a number from 0 to a billion";
  case FieldType::Count:
    return isInRange && value == value.get<int>() ? nullptr : "a whole number from 0 to a billion";
  case FieldType::Flag:
    return value.is_boolean() ? nullptr : "true or false";
  default:
    return value.is_array() && llvm::all_of(value, isText) ? nullptr : "an array of strings";
  }
}

Settings settingsIn(const Json &arguments, Settings settings) {
  for (const SettingKey &key : settingKeys)
    if (const auto given = arguments.find(key.name); given != arguments.end())
      settings.*key.member = given->is_string() ? given->get<std::string>() : given->dump();
  return settings;
}

} // namespace

ToolCall::ToolCall(Json arguments, const Settings &flags, Progress::Listener report, Notify notify)
    : Inquiry(settingsIn(arguments, flags), arguments.value("file", ""), std::move(report),
              std::move(notify)),
      arguments(std::move(arguments)) {}

Json Tool::describe() const {
  return {{"name", name},
          {"title", title},
          {"description", description},
          {"inputSchema", schemaOf(inputs, /*allowsNull=*/false)},
          {"outputSchema", schemaOf(outputs, /*allowsNull=*/true)},
          {"annotations",
           {{"readOnlyHint", !runsCommands},
            {"destructiveHint", runsCommands},
            {"idempotentHint", !runsCommands},
            {"openWorldHint", runsCommands}}}};
}

void Tool::check(const Json &arguments) const {
  for (const auto &[key, value] : arguments.items()) {
    const auto field = std::ranges::find(inputs, key, &ToolField::name);
    if (field == inputs.end())
      fail("{0} has no argument '{1}'. It has: {2}", name, key,
           llvm::join(llvm::map_range(inputs,
                                      [](const ToolField &each) { return std::string(each.name); }),
                      ", "));
    if (const char *wanted = typeMissedBy(value, field->type))
      fail("'{0}' must be {1}. {2}", key, wanted, field->description);
  }
  for (const ToolField &field : inputs)
    if (field.isRequired && arguments.value(field.name, Json()).empty())
      fail("{0} needs '{1}'. {2}", name, field.name, field.description);
}

const std::vector<Tool> &allTools() {
  static const std::vector<Tool> tools = [] {
    std::vector<Tool> all = runningTools();
    llvm::append_range(all, readingTools());
    for (Tool &tool : all) {
      tool.inputs.push_back({"folder", FieldType::Text,
                             "The project's folder, where relative paths start (the server's)."});
      llvm::append_values(
          tool.outputs, ToolField{"notes", FieldType::Texts, "Limits of this answer."},
          ToolField{"next", FieldType::Text, "The suggested next step.", /*isRequired=*/true});
    }
    return all;
  }();
  return tools;
}

const Tool *findTool(llvm::StringRef name) {
  const auto found = llvm::find_if(allTools(), [&](const Tool &tool) { return tool.name == name; });
  return found == allTools().end() ? nullptr : &*found;
}

} // namespace heatlens

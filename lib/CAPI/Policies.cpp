//===- Policies.cpp - The C interface of policies -------------------------===//

#include "Support.h"
#include "fmt-mlir/Policy/PolicyJSON.h"

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::capi;

static void writeResolved(raw_ostream &os, const Policy &policy) {
  json::Array locations;
  for (const Rule &rule : policy.rules)
    locations.push_back(toJSONText(rule.location));
  bool hasLinears = any_of(policy.rules, [](const Rule &rule) {
    return rule.match.asksForLinear();
  });
  os << json::Value(json::Object{{"document", toJSON(policy)},
                                 {"asks_for_linear", hasLinears},
                                 {"locations", std::move(locations)},
                                 {"uses_edges", policy.usesEdges()}});
}

Expected<Policy> capi::readResolvedPolicy(StringRef text) {
  Expected<json::Value> value = json::parse(text);
  if (!value)
    return value.takeError();
  json::Path::Root root("policy");
  json::ObjectMapper mapper(*value, root);
  std::vector<std::string> locations;
  if (!mapper || !mapper.map("locations", locations))
    return root.getError();
  Expected<Policy> policy = parsePolicy(getMemberText(*value, "document"), "");
  if (policy)
    for (auto [rule, location] : zip(policy->rules, locations))
      rule.location = location;
  return policy;
}

bool fmtPolicyRead(const char *fileName, const char *contents,
                   FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &os) {
    Expected<Policy> policy =
        contents ? parsePolicy(contents, fileName) : loadPolicy(fileName);
    if (policy)
      writeResolved(os, *policy);
    return policy.takeError();
  });
}

bool fmtRecipeRead(const char *name, FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &os) {
    Expected<StringRef> text = getRecipe(name);
    if (text)
      os << *text;
    return text.takeError();
  });
}

bool fmtPolicyPrint(const char *resolvedPolicy, const char *fileName,
                    FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &os) {
    Expected<Policy> policy = readResolvedPolicy(resolvedPolicy);
    if (policy)
      printPolicyFile(os, *policy, fileName);
    return policy.takeError();
  });
}

bool fmtPolicyFromFormat(const char *format, bool everyStep, FmtBytes *answer) {
  auto expand = [&](raw_ostream &os, const AnyFormat &parsed) -> Error {
    writeResolved(os, everyStep ? Policy::getEveryStep(parsed)
                                : Policy::getStorageLevel(parsed));
    return Error::success();
  };
  return respondAbout(format, answer, expand);
}

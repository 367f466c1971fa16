//===- Recipe.cpp - A vendor's recipe, as a file to change ----------------===//

#include "fmt-mlir/Lab/Lab.h"
#include "fmt-mlir/Policy/PolicyJSON.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir::fmt;
using namespace llvm;

Expected<lab::Finding> lab::recipe(StringRef name) {
  Finding finding;
  if (name.empty()) {
    finding.text = join(getRecipeNames(), "\n") + "\n";
    finding.json["recipes"] = json::Array(getRecipeNames());
    return finding;
  }
  Policy policy;
  if (Error error = policy.addRecipe(name))
    return error;
  finding.text = cantFail(getRecipe(name));
  finding.json = std::move(*toJSON(policy).getAsObject());
  return finding;
}

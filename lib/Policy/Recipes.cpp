//===- Recipes.cpp - The policy files that are built in -------------------===//

#include "fmt-mlir/Policy/Policy.h"

using namespace llvm;
using namespace mlir::fmt;

/// The name and the text of each file in the folder `recipes`.
static constexpr std::pair<StringLiteral, StringLiteral> kRecipes[] = {
#include "Recipes.inc"
};

SmallVector<StringRef> mlir::fmt::getRecipeNames() {
  return to_vector_of<StringRef>(make_first_range(kRecipes));
}

Expected<StringRef> mlir::fmt::getRecipe(StringRef name) {
  for (auto [own, text] : kRecipes)
    if (name.equals_insensitive(own))
      return text;
  return makeUnknownError("recipe", name, getRecipeNames());
}

Error Policy::addRecipe(StringRef name) {
  Expected<StringRef> text = getRecipe(name);
  if (!text)
    return text.takeError();
  Expected<Policy> recipe = parsePolicy(*text, name.lower());
  if (!recipe)
    return recipe.takeError();
  append_range(rules, recipe->rules);
  if (notes.empty())
    notes = recipe->notes;
  return Error::success();
}

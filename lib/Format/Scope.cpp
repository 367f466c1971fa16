//===- Scope.cpp - What the name of an op says ----------------------------===//

#include "fmt-mlir/Format/Scope.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace mlir::fmt;

ArrayRef<StringLiteral> mlir::fmt::getKeywords(Direction) {
  static constexpr StringLiteral kKeywords[] = {"forward", "backward"};
  return kKeywords;
}

/// Whether JAX adds the scope by itself, for control flow or an einsum.
static bool isJaxsOwn(StringRef scope, StringRef outer) {
  return scope.empty() || scope.contains("->") ||
         is_contained({"while", "cond", "scan", "checkpoint", "closed_call",
                       "rematted_computation", "custom_jvp_call",
                       "custom_vjp_call"},
                      scope) ||
         (outer == "while" && scope == "body") ||
         (outer == "cond" && scope.starts_with("branch_"));
}

Scope Scope::ofOp(StringRef name) {
  Scope scope;
  auto [first, rest] = name.split('/');
  if (std::optional<Direction> pass = fromKeyword<Direction>(first)) {
    scope.pass = *pass;
    if (rest.contains('/'))
      scope.module = rest.rsplit('/').first;
    return scope;
  }

  SmallVector<StringRef> parts(split(name, '/')), path;
  StringRef outer;
  for (StringRef part : ArrayRef(parts).drop_back()) {
    // A transformation wraps the first scope inside it, but jit its function.
    bool isFunction = false;
    while (part.contains('(')) {
      auto [transformation, inner] = part.split('(');
      if (transformation == "transpose")
        scope.pass = Direction::Backward;
      isFunction = transformation == "jit" || transformation == "pjit";
      part = inner;
    }
    part = part.rtrim(')');
    if (part == "rematted_computation")
      scope.pass = Direction::Forward;
    if (!isFunction && !isJaxsOwn(part, outer))
      path.push_back(part);
    outer = part;
  }
  scope.module = join(path, "/");
  return scope;
}

Scope Scope::ofTensor(StringRef name) {
  Scope scope;
  if (name.consume_back(".grad"))
    scope.pass = Direction::Backward;
  SmallVector<StringRef> keys;
  SplitString(name, keys, "[]'.");
  if (keys.size() < 2)
    return scope;
  // The root of a pytree is a variable, and no part of the model.
  ArrayRef<StringRef> path = ArrayRef(keys).drop_back();
  if (name.find('[') < name.find('.'))
    scope.module = join(path.drop_front(), "/");
  else
    scope.module = name.split('[').first.rsplit('.').first;
  return scope;
}

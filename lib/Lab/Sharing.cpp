//===- Sharing.cpp - One compilation for many points of a sweep -----------===//

#include "fmt-mlir/Lab/Sharing.h"
#include "fmt-mlir/Format/Layout.h"
#include "fmt-mlir/Policy/PolicyJSON.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir::fmt;
using namespace mlir::fmt::lab;
using namespace llvm;

Expected<Policy> lab::substitute(Policy policy, StringRef name,
                                 const AnyFormat &format) {
  SmallVector<std::string> names;
  auto isSubject = [&](StringRef other) {
    if (!is_contained(names, other))
      names.push_back(other.str());
    return other == name;
  };
  auto visitAny = [&](AnyFormat &slot) {
    if (isSubject(getName(slot)))
      slot = format;
  };
  auto visit = [&](Format &slot) {
    if (isSubject(slot.name) && std::holds_alternative<Format>(format))
      slot = std::get<Format>(format);
  };
  auto visitOptional = [&](std::optional<Format> &slot) {
    if (slot)
      visit(*slot);
  };
  for (Proxy &proxy : policy.proxies)
    visit(proxy.format);
  for (Rule &rule : policy.rules) {
    for_each(rule.inputs, visitAny);
    if (rule.result)
      visitAny(*rule.result);
    visitOptional(rule.compute);
    if (rule.accumulate) {
      visit(rule.accumulate->format);
      visitOptional(rule.accumulate->product);
      visitOptional(rule.accumulate->outer);
    }
  }
  if (!is_contained(names, name))
    return createStringError(
        "the model would never round to '" + name +
        "', only to: " + (names.empty() ? "nothing" : join(names, ", ")) +
        "; name the format as the flags or the policy do");
  return policy;
}

std::optional<int32_t> lab::getLayoutFor(const AnyFormat &base,
                                         const AnyFormat &format) {
  const auto *from = std::get_if<Format>(&base);
  const auto *to = std::get_if<Format>(&format);
  if (!from || !to || !differOnlyInLayout(from->spec, to->spec))
    return std::nullopt;
  return getLayout(to->spec);
}

static bool onlyStoresIn(const Policy &policy, StringRef name) {
  auto isSubject = [&](const AnyFormat &slot) { return getName(slot) == name; };
  return policy.proxies.empty() && all_of(policy.rules, [&](const Rule &rule) {
           return !rule.compute && !rule.accumulate &&
                  all_of(rule.inputs, isSubject) &&
                  (!rule.result || isSubject(*rule.result));
         });
}

/// Whether `variant` is `base` with nothing changed but the layout.
static bool canRunAs(const Variant &base, const Variant &variant) {
  if (!getLayoutFor(base.format, variant.format))
    return false;
  std::optional<Policy> changed = expectedToOptional(
      substitute(base.policy, getName(base.format), variant.format));
  return changed && toJSON(*changed) == toJSON(variant.policy);
}

Expected<std::vector<std::optional<size_t>>>
lab::planSharing(ArrayRef<Variant> variants,
                 function_ref<Expected<Model>(const Policy &)> emulate) {
  auto pending = to_vector(seq(variants.size()));
  std::vector<std::optional<size_t>> plan(variants.size());
  while (!pending.empty()) {
    size_t first = pending.front();
    const Variant &base = variants[first];
    SmallVector<size_t> family = {first};
    pending.erase(pending.begin());
    if (!onlyStoresIn(base.policy, getName(base.format)) ||
        !canRunAs(base, base))
      continue;
    erase_if(pending, [&](size_t index) {
      bool isMember = canRunAs(base, variants[index]);
      if (isMember)
        family.push_back(index);
      return isMember;
    });
    if (family.size() == 1)
      continue;
    Expected<Model> emulated = emulate(base.policy);
    if (!emulated)
      return emulated.takeError();
    if (emulated->getInfo().formats.size() == 1 && emulated->canShiftBias())
      for (size_t index : family)
        plan[index] = first;
  }
  return plan;
}

ProgramInfo lab::describeShared(ProgramInfo shared, const AnyFormat &format) {
  shared.signature.arguments.pop_back();
  shared.formats = {format};
  shared.warnings.clear();
  shared.diagnostics.clear();
  for (SiteInfo &site : shared.sites)
    site.format = getName(format);
  return shared;
}

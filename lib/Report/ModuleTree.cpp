//===- ModuleTree.cpp - A report's modules, as HTML that folds ------------===//

#include "ModuleTree.h"
#include "Charts.h"
#include "fmt-mlir/Report/Table.h"
#include "fmt-mlir/Report/Verdict.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace mlir::fmt;

namespace {
struct Node {
  std::string name, path;
  /// Of this module and all inside it.
  SiteCounts counts;
  bool holdsOrigin = false;
  /// In program order.
  std::vector<Node> children;

  Node &getChild(StringRef part, StringRef fullPath) {
    auto found = find_if(children,
                         [&](const Node &child) { return child.name == part; });
    if (found != children.end())
      return *found;
    return children.emplace_back(
        Node{part.str(), fullPath.str(), {}, false, {}});
  }
};
} // namespace

static void addSite(Node &root, const SiteInfo &site, const SiteCounts &counts,
                    bool isOrigin) {
  // Deeper modules count in the one around them.
  constexpr size_t kMaxDepth = 32;
  std::string module = getScope(site).module;
  SmallVector<StringRef> parts;
  SplitString(module, parts, "./");
  if (parts.empty())
    parts.push_back(module = "(top level)");
  Node *node = &root;
  for (StringRef part : ArrayRef(parts).take_front(kMaxDepth)) {
    node = &node->getChild(
        part, StringRef(module.data(), part.end() - module.data()));
    node->counts += {counts.counts, 0, {}};
    node->holdsOrigin |= isOrigin;
  }
}

static void writeNode(raw_ostream &os, const Node &node) {
  os << formatv(R"(<details data-path="{0}"{1}{2}><summary><span>{3}</span>)",
                escapeHtml(node.path), node.holdsOrigin ? " open" : "",
                node.children.empty() ? R"( class="leaf")" : "",
                escapeHtml(node.name));
  for (Count count : {Count::Underflow, Count::Overflow, Count::NaN})
    if (uint64_t number = node.counts.counts[count])
      os << formatv(R"(<b class="{0}">{1} {0}</b>)", toKeyword(count),
                    spellCount(number));
  os << "<small>" << spellCount(node.counts.counts[Count::Total], "rounding")
     << "</small></summary>\n";
  for (const Node &child : node.children)
    writeNode(os, child);
  os << "</details>";
}

void mlir::fmt::writeModuleTree(raw_ostream &os, const Report &report) {
  std::vector<NonFiniteOrigin> origins = report.getOrigins();
  Node root;
  for (auto [site, counts] : zip_equal(report.sites, report.counts.value()))
    addSite(root, site, counts,
            !origins.empty() && origins.front().name == site.name &&
                origins.front().location == site.location);
  os << R"(<div id="modules">)";
  for (const Node &child : root.children)
    writeNode(os, child);
  os << "</div>\n";
}

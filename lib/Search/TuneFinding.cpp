//===- TuneFinding.cpp - A tuning as JSON, text and a page ----------------===//

#include "Findings.h"
#include "fmt-mlir/Policy/PolicyJSON.h"
#include "fmt-mlir/Report/PageWriter.h"
#include "fmt-mlir/Report/Table.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace mlir::fmt;
using namespace llvm;

using Cell = PageWriter::Cell;

static json::Value pointToJSON(const Tuning::Point &point) {
  return json::Object{{"bits", point.bits},
                      {"error", toJSONNumber(point.error)},
                      {"policy", point.policy}};
}

static std::string spellBits(double bits) { return formatv("{0:F2}", bits); }

static void printTables(raw_ostream &os, const Tuning &tuning) {
  constexpr Table::Align kRight = Table::Align::Right;
  constexpr size_t kMaxPoints = 12;
  Table shares({{"format"}, {"operands", kRight}, {"elements", kRight}});
  for (const Tuning::Share &share : tuning.shares)
    shares.addRow(
        {share.format, spellCount(share.operands), spellCount(share.elements)});
  shares.print(os << "\n");

  size_t size = tuning.frontier.size(), stride = (size - 1) / kMaxPoints + 1;
  Table frontier({{"bits", kRight}, {"error", kRight}, {""}});
  for (auto [index, point] : enumerate(tuning.frontier))
    if (index % stride == 0 || index + 1 == size || index == tuning.chosen)
      frontier.addRow({spellBits(point.bits), spellRoughly(point.error),
                       index == tuning.chosen ? "chosen" : ""});
  os << "\n"
     << (stride > 1 ? "Some of the " : "The ")
     << spellCount(size, "measured point") << " on the frontier\n";
  frontier.print(os);
}

/// Errors are logarithmic. Zero and infinity lie on the edges.
static std::string drawFrontier(const Tuning &tuning) {
  constexpr double kLeft = 90, kRight = 1070, kTop = 24, kBottom = 250;
  double low = HUGE_VAL, high = -HUGE_VAL;
  for (const Tuning::Point &point : tuning.frontier)
    if (double decade = std::log10(point.error); std::isfinite(decade)) {
      low = std::min(low, std::floor(decade));
      high = std::max(high, std::floor(decade) + 1);
    }
  if (low > high)
    std::tie(low, high) = std::pair(-1, 0);
  double fewest = std::floor(tuning.frontier.front().bits);
  double most = std::max(std::ceil(tuning.frontier.back().bits), fewest + 1);
  auto getX = [&](double bits) {
    return std::lerp(kLeft, kRight, (bits - fewest) / (most - fewest));
  };
  auto getY = [&](double decade) {
    return std::lerp(kBottom, kTop,
                     (std::fmin(std::fmax(decade, low), high) - low) /
                         (high - low));
  };

  std::string svg = R"(<svg class="curve" viewBox="0 0 1100 300" role="img">)";
  for (auto decade = static_cast<int>(low); decade <= high; ++decade) {
    svg += formatv(R"(<path class="grid" d="M{0} {1:F1}H{2}"/>)", kLeft,
                   getY(decade), kRight);
    svg += drawLabel(kLeft - 8, getY(decade) + 4, "end",
                     spellRoughly(std::pow(10, decade)));
  }
  for (auto bits = static_cast<int>(fewest); bits <= most; ++bits)
    svg += drawLabel(getX(bits), kBottom + 20, "middle", std::to_string(bits));
  svg += drawLabel((kLeft + kRight) / 2, kBottom + 42, "middle",
                   "bits for each element");
  double chosen = getX(tuning.frontier[tuning.chosen].bits);
  svg += formatv(R"(<path class="best" d="M{0:F1} {1}V{2}"/>)", chosen, kTop,
                 kBottom);
  svg += drawLabel(chosen, kTop - 8, "middle", "chosen");

  std::string line, dots;
  for (const Tuning::Point &point : tuning.frontier) {
    double x = getX(point.bits), y = getY(std::log10(point.error));
    line += formatv("{0:F1},{1:F1} ", x, y);
    dots += formatv(R"(<circle cx="{0:F1}" cy="{1:F1}" r="3.5">)"
                    "<title>{2} bits: {3}</title></circle>",
                    x, y, spellBits(point.bits), spellRoughly(point.error));
  }
  return formatv(
      R"({0}<g class="normal"><polyline points="{1}"/>{2}</g></svg>)", svg,
      line, dots);
}

static void writeBody(PageWriter &page, const Tuning &tuning) {
  page.writeHeading("The frontier", "The error of each measured mix that no "
                                    "other beats in both bits and error.");
  page.os << drawFrontier(tuning)
          << "<details><summary>Every point</summary>\n";
  std::vector<PageWriter::Row> rows;
  rows.reserve(tuning.frontier.size());
  for (const Tuning::Point &point : tuning.frontier)
    rows.push_back({{"bits", Cell::number(point.bits, spellBits(point.bits))},
                    {"error", Cell::error(point.error)}});
  page.writeTable("frontier", rows);
  page.os << "</details>\n";

  rows.clear();
  for (const Tuning::Share &share : tuning.shares)
    rows.push_back({{"format", Cell::text(share.format)},
                    {"operands", Cell::count(share.operands)},
                    {"elements", Cell::count(share.elements)}});
  page.writeHeading("The policy", "That of the chosen point.");
  page.writeTable("shares", rows);
  page.writeListing(spellPolicy(tuning.frontier[tuning.chosen].policy));
}

void mlir::fmt::present(const Tuning &tuning, const SearchContext &context,
                        SearchResult &result) {
  const Tuning::Point &chosen = tuning.frontier[tuning.chosen];
  result.json["bits"] = chosen.bits;
  result.json["error"] = toJSONNumber(chosen.error);
  result.json["policy"] = chosen.policy;
  result.json["held_out_error"] =
      context.heldOutError ? toJSONNumber(*context.heldOutError) : nullptr;
  result.json["frontier"] =
      json::Array(map_range(tuning.frontier, pointToJSON));

  result.meetsBudget = tuning.maxBits ? chosen.bits <= tuning.maxBits
                                      : chosen.error <= tuning.maxError;
  if (!result.meetsBudget)
    result.warnings.push_back(formatv(
        "a budget of {0} cannot be met; the nearest point has {1} bits and "
        "an error of {2}",
        tuning.maxBits ? spellNumber(*tuning.maxBits) + " bits"
                       : spellNumber(tuning.maxError.value()) + " in error",
        spellBits(chosen.bits), spellRoughly(chosen.error)));
  if (std::isinf(chosen.error) && std::exchange(result.meetsBudget, false))
    result.warnings.emplace_back("no mix within the budget gives finite "
                                 "results; offer a format with a wider range");
  else if (std::isinf(context.heldOutError.value_or(0)))
    result.warnings.emplace_back("the policy does not give finite results on "
                                 "the held-out data; tune on that too");
  std::string summary = formatv(
      "With {0} bits for each element, the error ({1}) is {2}",
      spellBits(chosen.bits), context.metric, spellRoughly(chosen.error));
  if (context.heldOutError)
    summary +=
        ", and " + spellRoughly(*context.heldOutError) + " on held-out data";
  std::string verdict = conclude(summary + ".", result);

  raw_string_ostream text(result.text), html(result.html);
  printTables(text, tuning);
  PageWriter page(html);
  page.begin("Tuning of " + context.model, context.formats);
  html << verdict;
  writeBody(page, tuning);
  page.end();
}

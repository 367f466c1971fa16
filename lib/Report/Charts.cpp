//===- Charts.cpp - The pictures of an HTML report ------------------------===//
//
// Heights are logarithmic, since the few values in a tail are the point.
//
//===----------------------------------------------------------------------===//

#include "Charts.h"
#include "fmt-mlir/Report/Table.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace mlir::fmt;
using namespace llvm;

HistogramChart::HistogramChart(const Layer &total)
    : window(Window::get(total.format->spec)) {
  if (!total.format->spec.getMinSubnormal())
    window.lowest = window.firstNormal;
  // An end of the range that is far from every value stays out of the picture.
  constexpr int kReach = 32, kMargin = 3;
  Exponents used = Exponents::get(total.counts.histogram);
  int low = used.first, high = std::max(used.getLast(), low);
  first = std::clamp(window.lowest, low - kReach, low) - kMargin;
  last = std::clamp(window.highest, high, high + kReach) + kMargin;
}

std::string HistogramChart::draw(ArrayRef<uint64_t> histogram) const {
  constexpr int kHeight = 100, kLeast = 8;
  std::string svg = formatv(R"(<svg class="bins" viewBox="{0} 0 {1} {2}" )"
                            R"(preserveAspectRatio="none" role="img">)",
                            first, last - first + 1, kHeight);
  auto shade = [&](StringRef style, int from, int to) {
    from = std::max(from, first);
    to = std::min(to, last + 1);
    if (from < to)
      svg += formatv(R"(<path class="{0}" d="M{1} 0H{2}V{3}H{1}"/>)", style,
                     from, to, kHeight);
  };
  shade("low-range", window.lowest, window.firstNormal);
  shade("range", window.firstNormal, window.highest + 1);

  Exponents used = Exponents::get(histogram);
  double scale = used.bins.empty() ? 1 : std::log1p(*max_element(used.bins));
  std::map<StringRef, std::string> bars;
  for (auto [index, count] : enumerate(used.bins)) {
    if (count == 0)
      continue;
    int exponent = used.first + static_cast<int>(index);
    StringRef style = exponent < window.lowest        ? "underflow"
                      : exponent < window.firstNormal ? "subnormal"
                      : exponent <= window.highest    ? "normal"
                                                      : "overflow";
    auto height = static_cast<int>(kLeast + (kHeight - 2 * kLeast) *
                                                std::log1p(count) / scale);
    bars[style] += formatv("M{0} {1}v-{2}h.9v{2}", exponent, kHeight, height);
  }
  for (const auto &[style, path] : bars)
    svg += formatv(R"(<path class="{0}" d="{1}"/>)", style, path);
  return svg + "</svg>";
}

std::string HistogramChart::drawLarge(ArrayRef<uint64_t> histogram) const {
  int span = last - first + 1;
  auto step = static_cast<int>(PowerOf2Ceil(span / 14 + 1));
  std::string html = R"(<div class="large">)" + draw(histogram) +
                     R"(</div><div class="axis">)";
  for (int exponent = first + 1; exponent <= last; ++exponent)
    if (exponent % step == 0)
      html += formatv(R"(<span style="left:{0:F2}%">2<sup>{1}</sup></span>)",
                      100.0 * (exponent - first) / span, exponent);
  return html + "</div>";
}

std::string mlir::fmt::drawCurve(const Curve &curve) {
  constexpr double kLeft = 90, kRight = 1070, kTop = 24, kBottom = 250;
  constexpr Count kSeries[] = {Count::NaN, Count::Overflow, Count::Underflow};
  uint64_t most = 1;
  for (const Curve::Point &point : curve.points)
    most = std::max(most, countLosses(point.counts));
  // Zero has a place of its own, one decade below 1.
  double decades = std::ceil(std::log10(most)) + 1;
  auto getY = [&](uint64_t count) {
    double level = count ? std::log10(count) + 1 : 0;
    return kBottom - (kBottom - kTop) * level / decades;
  };
  size_t size = curve.points.size();
  auto getX = [&](size_t index) {
    return kLeft + (kRight - kLeft) * (index + 0.5) / size;
  };

  std::string svg = R"(<svg class="curve" viewBox="0 0 1100 300" role="img">)";
  for (uint64_t count = 0; getY(count) > kTop - 1;
       count = std::max<uint64_t>(10 * count, 1)) {
    svg += formatv(R"(<path class="grid" d="M{0} {1:F1}H{2}"/>)", kLeft,
                   getY(count), kRight);
    svg += drawLabel(kLeft - 8, getY(count) + 4, "end", spellCount(count));
  }
  size_t longest = 1;
  for (const Curve::Point &point : curve.points)
    longest = std::max(longest, point.label.size());
  size_t stride = size * (longest + 2) / 130 + 1;
  for (size_t index = 0; index < size; index += stride)
    svg += drawLabel(getX(index), kBottom + 20, "middle",
                     curve.points[index].label);
  svg += drawLabel((kLeft + kRight) / 2, kBottom + 42, "middle", curve.axis);
  svg += formatv(R"(<path class="best" d="M{0:F1} {1}V{2}"/>)",
                 getX(curve.best), kTop, kBottom);
  svg += drawLabel(getX(curve.best), kTop - 8, "middle", "best");

  for (Count series : kSeries) {
    if (series != Count::Underflow &&
        none_of(curve.points, [&](const Curve::Point &point) {
          return point.counts[series];
        }))
      continue;
    std::map<StringRef, std::string> lines;
    std::string dots;
    for (auto [index, point] : enumerate(curve.points)) {
      double x = getX(index), y = getY(point.counts[series]);
      lines[point.line] += formatv("{0:F1},{1:F1} ", x, y);
      dots += formatv(R"(<circle cx="{0:F1}" cy="{1:F1}" r="3.5">)"
                      "<title>{2}: {3}</title></circle>",
                      x, y, escapeHtml(point.label),
                      spellCount(point.counts[series]));
    }
    svg += formatv(R"(<g class="{0}">)", toKeyword(series));
    for (const std::string &line : make_second_range(lines))
      svg += formatv(R"(<polyline points="{0}"{1}/>)", line,
                     curve.predicted ? R"( stroke-dasharray="6 4")" : "");
    svg += dots + "</g>";
  }
  return svg + "</svg>";
}

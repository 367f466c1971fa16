//===- Codebook.cpp - Numbers that are not a float's ----------------------===//

#include "fmt-mlir/Format/Codebook.h"
#include "fmt-mlir/Runtime/FloatEnvironment.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MathExtras.h"
#include <charconv>
#include <cmath>
#include <mutex>

using namespace llvm;
using namespace mlir::fmt;

using Kind = Codebook::Kind;

constexpr unsigned kMaxWidth = 16;
/// A kernel compares a value with each boundary of a table.
constexpr size_t kMaxTableSize = 256;

//===----------------------------------------------------------------------===//
// What codes mean
//===----------------------------------------------------------------------===//

/// As the 2022 standard defines it, with two exponent bits.
static double decodePosit(uint32_t code, unsigned width) {
  int64_t number = SignExtend64(code, width);
  if (number == 0 || number == minIntN(width))
    return number == 0 ? 0 : NAN;
  uint64_t bits = static_cast<uint64_t>(std::abs(number)) << (65 - width);
  bool isLarge = bits >> 63;
  int run = isLarge ? countl_one(bits) : countl_zero(bits);
  bits <<= run + 1;
  int exponent = 4 * (isLarge ? run - 1 : -run) + static_cast<int>(bits >> 62);
  double fraction = std::ldexp(static_cast<double>(bits << 2), -64);
  return std::ldexp(number < 0 ? -1 - fraction : 1 + fraction, exponent);
}

/// After the sign, a prefix says how many bits the exponent has. That is a sign
/// and a magnitude without its leading one.
static double decodeHiFloat(uint32_t code) {
  struct Layout {
    uint32_t first;
    int exponent, mantissa;
  };
  constexpr Layout kLayouts[] = {
      {0x60, 4, 1}, {0x40, 3, 2}, {0x20, 2, 3}, {0x10, 1, 3}, {0x08, 0, 3}};
  constexpr uint32_t kInfinity = 0x6f;
  double sign = code & 0x80 ? -1 : 1;
  code &= 0x7f;
  if (code == 0)
    return sign < 0 ? NAN : 0;
  if (code == kInfinity)
    return sign * HUGE_VAL;
  for (auto [first, exponentBits, mantissaBits] : kLayouts) {
    if (code < first)
      continue;
    int field = static_cast<int>(code - first) >> mantissaBits;
    int half = (1 << exponentBits) / 2;
    int exponent = field < half ? half + field : -field;
    double units = (1 << mantissaBits) + code % (1 << mantissaBits);
    return sign * std::ldexp(units, exponent - mantissaBits);
  }
  return sign * std::ldexp(1.0, static_cast<int>(code) - 23);
}

static double getBoundary(const Codebook &book, const Codebook::Entry &below,
                          const Codebook::Entry &above) {
  if (book.kind == Kind::Table) {
    auto middle = static_cast<float>((below.value + above.value) / 2);
    // A tie goes down, so the upper value must lie above the boundary.
    return middle < above.value ? middle : std::nextafter(middle, -HUGE_VALF);
  }
  if (book.kind != Kind::Posit)
    return (below.value + above.value) / 2;
  // Nothing rounds to zero, and all beyond the ends overflows.
  if (below.value == 0 || above.value == 0)
    return 0;
  if (&below == &book.entries.front() || &above == &book.entries.back())
    return below.value < 0 ? above.value : below.value;
  return decodePosit(2 * below.code + 1, book.width + 1);
}

/// Fills in all that follows from the values.
static void complete(Codebook &book) {
  std::vector<Codebook::Entry> &entries = book.entries;
  book.smallest = HUGE_VAL;
  book.lowestBit = INT_MAX;
  for (auto [code, value] : enumerate(book.values)) {
    if (std::isnan(value))
      book.nan = code;
    else if (std::isinf(value))
      (value > 0 ? book.infinity : book.negativeInfinity) = code;
    else
      entries.push_back({value, static_cast<uint32_t>(code)});
    book.hasZero |= value == 0;
    if (value == 0 || !std::isfinite(value))
      continue;
    int top = std::ilogb(value);
    int zeros = countr_zero(
        static_cast<uint32_t>(std::ldexp(std::abs(value), 23 - top)));
    book.smallest = std::min(book.smallest, std::abs(value));
    book.lowestBit = std::min(book.lowestBit, top - 23 + zeros);
    book.precision = std::max<unsigned>(book.precision, 24 - zeros);
  }
  if (book.kind == Kind::Table) {
    book.precision = APFloat::semanticsPrecision(APFloat::IEEEsingle());
    // The codes after the table's end mean its last value.
    book.values.resize(size_t{1} << book.width, book.values.back());
  }
  llvm::sort(entries, [](auto &a, auto &b) { return a.value < b.value; });
  for (auto [entry, mirror] : zip(entries, reverse(entries)))
    book.isSymmetric &= entry.value == -mirror.value;

  auto extend = [&](const Codebook::Entry &end, const Codebook::Entry &before) {
    double next = book.kind == Kind::HiFloat ? 1.5 * end.value
                                             : 2 * end.value - before.value;
    return Codebook::Entry{next, end.code + 1};
  };
  entries.insert(entries.begin(), extend(entries[0], entries[1]));
  entries.push_back(extend(entries.back(), entries[entries.size() - 2]));
  for (auto [below, above] : zip(entries, drop_begin(entries)))
    below.boundary = getBoundary(book, below, above);
}

size_t Codebook::find(double x) const {
  auto above = partition_point(drop_begin(entries), [&](const Entry &entry) {
    return entry.value <= x;
  });
  return above - entries.begin() - 1;
}

//===----------------------------------------------------------------------===//
// Names
//===----------------------------------------------------------------------===//

static Error violates(const Twine &message) {
  return createStringError(message + " (constraint F8)");
}

static Expected<std::optional<Codebook>> readTable(StringRef items) {
  Codebook book{Kind::Table, "", 0};
  SmallVector<std::string> texts;
  for (StringRef item : split(items, ',')) {
    APFloat number(APFloat::IEEEsingle());
    if (errorToBool(
            number.convertFromString(item.trim(), APFloat::rmNearestTiesToEven)
                .takeError()) ||
        !number.isFinite())
      return violates("a table holds finite numbers of f32, but has '" +
                      item.trim() + "'");
    float value = number.isZero() ? 0 : number.convertToFloat();
    if (!book.values.empty() && value <= book.values.back())
      return violates("a table must ascend, but has " + item.trim() +
                      " after " + texts.back());
    book.values.push_back(value);
    char shortest[32];
    texts.emplace_back(shortest,
                       std::to_chars(shortest, std::end(shortest), value).ptr);
  }
  if (texts.size() < 2 || texts.size() > kMaxTableSize ||
      book.values.back() <= 0)
    return violates("a table needs 2 to " + Twine(kMaxTableSize) +
                    " values, of which one is positive");
  book.text = "[" + join(texts, ", ") + "]";
  book.width = Log2_64_Ceil(texts.size());
  return book;
}

static Expected<std::optional<Codebook>> read(StringRef text) {
  if (text.starts_with("[") && text.ends_with("]"))
    return readTable(text.drop_front().drop_back());
  StringRef family = text.take_while(isAlpha);
  unsigned width = 0;
  if (text.drop_front(family.size()).getAsInteger(10, width) ||
      !(text == "hif8" || is_contained({"int", "uint", "posit"}, family)))
    return std::nullopt;
  unsigned narrowest = family == "posit" ? 3 : 2;
  if (width < narrowest || width > kMaxWidth)
    return violates("'" + text + "' must have " + Twine(narrowest) + " to " +
                    Twine(kMaxWidth) + " bits");
  Kind kind = family == "hif"     ? Kind::HiFloat
              : family == "posit" ? Kind::Posit
                                  : Kind::Integer;
  Codebook book{kind, (family + Twine(width)).str(), width};
  for (uint32_t code : seq(1U << width))
    book.values.push_back(kind == Kind::HiFloat ? decodeHiFloat(code)
                          : kind == Kind::Posit ? decodePosit(code, width)
                          : family == "int"
                              ? static_cast<double>(SignExtend64(code, width))
                              : code);
  return book;
}

Expected<const Codebook *> Codebook::get(StringRef text) {
  static std::mutex mutex;
  static StringMap<Codebook> &books = *new StringMap<Codebook>;
  std::lock_guard lock(mutex);
  if (auto found = books.find(text); found != books.end())
    return &found->second;
  DefaultFloatEnvironment environment;
  Expected<std::optional<Codebook>> book = read(text);
  if (!book)
    return book.takeError();
  if (!*book)
    return nullptr;
  auto [place, isNew] = books.try_emplace((*book)->text, **book);
  if (isNew)
    complete(place->second);
  return &place->second;
}

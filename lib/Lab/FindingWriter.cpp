//===- FindingWriter.cpp - What all findings have in common ---------------===//

#include "FindingWriter.h"
#include "fmt-mlir/Format/Reference.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace mlir::fmt;
using namespace llvm;

lab::FindingWriter::FindingWriter(ArrayRef<GradedFormat> formats) {
  json = describeFormats(formats);
  for (const GradedFormat &format : formats) {
    printFormat(os, format);
    os << "\n";
  }
}

std::string lab::spellCode(const FloatSpec &spec, uint64_t code) {
  return "0x" + utohexstr(code, /*LowerCase=*/true, (spec.getWidth() + 3) / 4);
}

Expected<uint64_t> lab::parseCode(StringRef text) {
  StringRef digits = text.trim();
  // Radix 0 would read a leading zero as octal.
  unsigned radix = digits.consume_front_insensitive("0x")   ? 16
                   : digits.consume_front_insensitive("0b") ? 2
                                                            : 10;
  uint64_t code = 0;
  if (digits.getAsInteger(radix, code))
    return createStringError("'" + text +
                             "' is not a code such as 0x3f80, 0b0110 or 12");
  return code;
}

Expected<double> lab::parseRoundedToOdd(StringRef text) {
  FloatSpec f64 = FloatSpec::get(APFloat::IEEEdouble()).value();
  f64.rounding = Rounding::Odd;
  Expected<reference::Rounded> rounded = reference::round(f64, text);
  if (!rounded)
    return rounded.takeError();
  return rounded->value;
}

std::string lab::spellExactly(double value) {
  return std::isnan(value) ? "nan" : formatv("{0}", format("%a", value)).str();
}

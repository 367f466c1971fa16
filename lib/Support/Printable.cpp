//===- Printable.cpp - Text that is safe to show --------------------------===//

#include "fmt-mlir/Support/Printable.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Unicode.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

std::string mlir::fmt::makePrintable(StringRef text) {
  if (sys::unicode::columnWidthUTF8(text) >= 0)
    return text.str();
  std::string escaped;
  raw_string_ostream(escaped).write_escaped(text, /*UseHexEscapes=*/true);
  return escaped;
}

std::string mlir::fmt::makeLinesPrintable(StringRef text) {
  return join(map_to_vector(split(text, '\n'), makePrintable), "\n");
}

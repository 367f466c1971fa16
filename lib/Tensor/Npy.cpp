//===- Npy.cpp - NumPy's file of one array --------------------------------===//
//
// A magic string, a version, the length of a header, the header as a Python
// dictionary, and the elements.
//
//===----------------------------------------------------------------------===//

#include "TensorCodecs.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/EndianStream.h"
#include <algorithm>
#include <cstring>

using namespace mlir::fmt;
using namespace llvm;

namespace {
struct Header {
  std::optional<StringRef> descr;
  std::optional<bool> fortranOrder;
  std::optional<Shape> shape;
};

/// Reads the few Python literals that a header holds.
class HeaderParser {
public:
  explicit HeaderParser(StringRef text) : rest(text) {}

  Expected<Header> parse() {
    Header header;
    bool ok = consume("{") && parseList("}", [&] { return parseItem(header); });
    if (header.descr == "[")
      return createStringError("the array has named fields; save each field "
                               "as an array of its own");
    if (!ok || !header.descr || !header.fortranOrder || !header.shape)
      return createStringError("the header is damaged: expected a dictionary "
                               "of 'descr', 'fortran_order' and 'shape'");
    return header;
  }

private:
  bool consume(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }

  bool parseList(StringRef close, function_ref<bool()> parseElement) {
    while (!consume(close)) {
      if (!parseElement())
        return false;
      if (!consume(","))
        return consume(close);
    }
    return true;
  }

  std::optional<StringRef> parseString() {
    for (StringRef quote : {"'", "\""}) {
      if (consume(quote)) {
        StringRef text;
        std::tie(text, rest) = rest.split(quote);
        return text;
      }
    }
    return std::nullopt;
  }

  bool parseSize(Shape &shape) {
    if (rest.consumeInteger(10, shape.emplace_back()))
      return false;
    rest.consume_front("L"); // Python 2's long integers.
    return shape.size() <= kMaxRank + 1;
  }

  bool parseItem(Header &header) {
    std::optional<StringRef> key = parseString();
    if (!consume(":"))
      return false;
    if (key == "descr") {
      header.descr = consume("[") ? "[" : parseString();
      return header.descr.has_value();
    }
    if (key == "fortran_order") {
      header.fortranOrder = consume("True");
      return *header.fortranOrder || consume("False");
    }
    Shape &shape = header.shape.emplace();
    return key == "shape" && consume("(") &&
           parseList(")", [&] { return parseSize(shape); });
  }

  StringRef rest;
};
} // namespace

static Expected<DType> parseDescr(StringRef descr) {
  StringRef name = descr.ltrim("<>|=");
  // ml_dtypes saves float8_e5m2 as `f1`, and its other small floats as `V1`.
  if (name == "f1")
    return DType::F8E5M2;
  if (name == "V1")
    return DType::Opaque8;
  for (const DTypeInfo &info : getDTypes())
    if (info.numpyName == name)
      return info.dtype;
  return createStringError("the dtype '" + descr +
                           "' is not supported; save the array as bool, an "
                           "integer type, or a float type of at most 64 bits");
}

/// Fills `tensor` from elements whose first index varies fastest.
static void copyFromColumnMajor(StringRef data, Tensor &tensor) {
  ArrayRef<int64_t> shape = tensor.getShape();
  size_t elementBytes = getInfo(tensor.getDType()).bytes;
  Shape strides(shape.size()), index(shape.size());
  int64_t stride = elementBytes;
  for (size_t dim = shape.size(); dim-- > 0; stride *= shape[dim])
    strides[dim] = stride;

  const char *source = data.begin();
  char *target = tensor.getMutableData();
  for (size_t count = tensor.getNumElements(); count; --count) {
    std::memcpy(target, source, elementBytes);
    source += elementBytes;
    for (size_t dim = 0; dim < shape.size(); ++dim) {
      if (++index[dim] < shape[dim]) {
        target += strides[dim];
        break;
      }
      target -= strides[dim] * (shape[dim] - 1);
      index[dim] = 0;
    }
  }
}

Expected<Tensor> mlir::fmt::decodeNpy(StringRef bytes) {
  if (!bytes.consume_front(kNpyMagic))
    return createStringError("this is not a NumPy array");
  DataExtractor extractor(bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8);
  DataExtractor::Cursor cursor(0);
  unsigned major = extractor.getU8(cursor), minor = extractor.getU8(cursor);
  uint64_t length = extractor.getUnsigned(cursor, major == 1 ? 2 : 4);
  StringRef text = extractor.getBytes(cursor, length);
  if (errorToBool(cursor.takeError()))
    return createStringError("the file is truncated: it ends in its header");
  if (major < 1 || major > 3)
    return createStringError("the file has version " + Twine(major) + "." +
                             Twine(minor) + ", and only 1 to 3 are known");

  Expected<Header> header = HeaderParser(text).parse();
  if (!header)
    return header.takeError();
  Expected<DType> dtype = parseDescr(*header->descr);
  if (!dtype)
    return dtype.takeError();
  Expected<int64_t> count = countElements(*header->shape);
  if (!count)
    return count.takeError();
  size_t elementBytes = getInfo(*dtype).bytes, size = *count * elementBytes;
  StringRef data = bytes.substr(cursor.tell());
  if (data.size() != size)
    return createStringError(
        Twine("the file is ") +
        (data.size() < size ? "truncated" : "inconsistent") + ": a " +
        spellType(*dtype, *header->shape) + " takes " + Twine(size) +
        " bytes, but " + Twine(data.size()) + " follow the header");

  Expected<Tensor> tensor = Tensor::allocate(*dtype, *header->shape);
  if (!tensor || size == 0)
    return tensor;
  char *target = tensor->getMutableData();
  if (*header->fortranOrder)
    copyFromColumnMajor(data, *tensor);
  else
    llvm::copy(data, target);
  if (header->descr->starts_with(">"))
    for (char *end = target + size; target != end; target += elementBytes)
      std::reverse(target, target + elementBytes);
  return tensor;
}

std::string mlir::fmt::encodeNpyHeader(const Tensor &tensor) {
  std::string text = "{'descr': '<" +
                     getInfo(tensor.getDType()).numpyName.str() +
                     "', 'fortran_order': False, 'shape': (";
  for (int64_t size : tensor.getShape())
    text += std::to_string(size) + ",";
  text += ")}";

  // Version 1.0 is enough for kMaxRank. The elements start at a multiple of 64.
  std::string header;
  raw_string_ostream os(header);
  os << kNpyMagic << '\1' << '\0';
  size_t start = header.size() + sizeof(uint16_t);
  size_t length = alignTo(start + text.size() + 1, 64) - start;
  support::endian::write<uint16_t>(os, length, endianness::little);
  text.resize(length - 1, ' ');
  os << text << '\n';
  return header;
}

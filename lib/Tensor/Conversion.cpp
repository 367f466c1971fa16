//===- Conversion.cpp - A tensor's values in another type -----------------===//

#include "fmt-mlir/Runtime/FloatEnvironment.h"
#include "fmt-mlir/Tensor/Tensor.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/Endian.h"
#include <cmath>
#include <cstring>
#include <vector>

using namespace mlir::fmt;
using namespace llvm;

namespace {
enum class Fit : uint8_t { Exact, Rounded, Impossible };

struct Converted {
  uint64_t bits;
  Fit fit;
};
} // namespace

static unsigned getBitWidth(const DTypeInfo &type) {
  if (type.semantics)
    return APFloat::getSizeInBits(*type.semantics);
  return type.dtype == DType::I1 ? 1 : 8 * type.bytes;
}

static APFloat loadFloat(const DTypeInfo &type, uint64_t bits) {
  return {*type.semantics, APInt(64, bits).trunc(getBitWidth(type))};
}

static APSInt loadInteger(const DTypeInfo &type, uint64_t bits) {
  if (type.dtype == DType::I1)
    bits = bits != 0;
  return APSInt(APInt(64, bits).trunc(getBitWidth(type)), type.isUnsigned());
}

static Converted storeFloat(const DTypeInfo &type, APFloat value) {
  const fltSemantics &semantics = *type.semantics;
  // APFloat has no result for a value of a kind that the type lacks.
  if ((value.isNaN() && !APFloat::semanticsHasNaN(semantics)) ||
      (value.isInfinity() && !APFloat::semanticsHasInf(semantics)) ||
      (value.isZero() && !APFloat::semanticsHasZero(semantics)) ||
      (value.isNegative() && !APFloat::semanticsHasSignedRepr(semantics)))
    return {0, Fit::Impossible};
  bool keepsMeaning = !value.isFiniteNonZero(), losesInfo = false;
  value.convert(semantics, APFloat::rmNearestTiesToEven, &losesInfo);
  return {value.bitcastToAPInt().getZExtValue(),
          losesInfo && !keepsMeaning ? Fit::Rounded : Fit::Exact};
}

static Converted convertElement(const DTypeInfo &from, const DTypeInfo &to,
                                uint64_t bits) {
  // By far the commonest case: NumPy's default type.
  if (from.dtype == DType::F64 && to.dtype == DType::F32) {
    auto wide = bit_cast<double>(bits);
    auto narrow = static_cast<float>(wide);
    return {bit_cast<uint32_t>(narrow),
            narrow == wide || std::isnan(wide) ? Fit::Exact : Fit::Rounded};
  }

  // Quad precision holds every value of every type.
  APFloat value(APFloat::IEEEquad());
  if (from.semantics) {
    bool losesInfo = false;
    value = loadFloat(from, bits);
    value.convert(APFloat::IEEEquad(), APFloat::rmTowardZero, &losesInfo);
  } else {
    value.convertFromAPInt(loadInteger(from, bits), !from.isUnsigned(),
                           APFloat::rmTowardZero);
  }
  if (to.semantics)
    return storeFloat(to, value);

  APSInt integer(getBitWidth(to), to.isUnsigned());
  bool isExact = false;
  APFloat::opStatus status =
      value.convertToInteger(integer, APFloat::rmNearestTiesToEven, &isExact);
  if (status & APFloat::opInvalidOp)
    return {0, Fit::Impossible};
  return {integer.getZExtValue(),
          status == APFloat::opOK ? Fit::Exact : Fit::Rounded};
}

static SmallString<32> spellElement(const DTypeInfo &type, uint64_t bits) {
  SmallString<32> text;
  if (type.semantics)
    loadFloat(type, bits).toString(text);
  else
    loadInteger(type, bits).toString(text);
  return text;
}

Expected<Tensor> Tensor::convert(DType target, bool allowRounding,
                                 StringRef roundingHint) const {
  DefaultFloatEnvironment environment;
  if (target == dtype)
    return *this;
  const DTypeInfo &from = getInfo(dtype), &to = getInfo(target);
  if (dtype == DType::Opaque8 && to.semantics && to.bytes == 1) {
    auto isCode = [&](uint8_t byte) { return isUIntN(getBitWidth(to), byte); };
    if (all_of(getValues<uint8_t>(), isCode))
      return bitcast(target);
    return createStringError("its bytes are not codes of " + to.name);
  }
  if (dtype == DType::Opaque8 || target == DType::Opaque8)
    return createStringError(
        "NumPy's files do not record which one-byte float type they hold; "
        "save the data as float32, or as .safetensors");

  Expected<Tensor> result = allocate(target, shape);
  if (!result)
    return result;

  if (dtype == DType::F32 && target == DType::F64) {
    // A view need not be aligned.
    transform(getValues<support::ulittle32_t>(),
              reinterpret_cast<double *>(result->getMutableData()),
              [](uint32_t bits) { return bit_cast<float>(bits); });
    return result;
  }

  // A large tensor of a narrow type repeats its few codes many times.
  std::vector<Converted> table;
  if (from.bytes <= 2 && numElements >> (8 * from.bytes))
    for (uint64_t code = 0; !(code >> (8 * from.bytes)); ++code)
      table.push_back(convertElement(from, to, code));

  // A model's f16 or bf16 weights, on their way into a proxy's carrier.
  if (!table.empty() && from.semantics && from.bytes == 2 &&
      target == DType::F32) {
    transform(getValues<support::ulittle16_t>(),
              reinterpret_cast<uint32_t *>(result->getMutableData()),
              [&](uint16_t code) { return table[code].bits; });
    return result;
  }

  for (size_t index = 0; index < numElements; ++index) {
    uint64_t bits = 0;
    std::memcpy(&bits, data + index * from.bytes, from.bytes);
    Converted element =
        table.empty() ? convertElement(from, to, bits) : table[bits];
    if (element.fit == Fit::Impossible)
      return createStringError("element " + Twine(index) + " is " +
                               spellElement(from, bits) +
                               ", which is outside the range of " + to.name);
    if (element.fit == Fit::Rounded && !allowRounding)
      return createStringError(
          "element " + Twine(index) + " is " + spellElement(from, bits) +
          ", which " + to.name + " does not hold exactly" +
          (roundingHint.empty() ? "" : "; ") + roundingHint);
    std::memcpy(result->getMutableData() + index * to.bytes, &element.bits,
                to.bytes);
  }
  return result;
}

//===- DType.cpp - Element types of tensors in memory ---------------------===//

#include "fmt-mlir/Tensor/DType.h"
#include "llvm/ADT/APFloat.h"

using namespace mlir::fmt;
using llvm::APFloat;

llvm::ArrayRef<DTypeInfo> mlir::fmt::getDTypes() {
  using enum DType;
  static const DTypeInfo table[] = {
      {I1, "i1", 1, "b1", "BOOL", nullptr},
      {I8, "i8", 1, "i1", "I8", nullptr},
      {I16, "i16", 2, "i2", "I16", nullptr},
      {I32, "i32", 4, "i4", "I32", nullptr},
      {I64, "i64", 8, "i8", "I64", nullptr},
      {UI8, "ui8", 1, "u1", "U8", nullptr},
      {UI16, "ui16", 2, "u2", "U16", nullptr},
      {UI32, "ui32", 4, "u4", "U32", nullptr},
      {UI64, "ui64", 8, "u8", "U64", nullptr},
      {F16, "f16", 2, "f2", "F16", &APFloat::IEEEhalf()},
      {BF16, "bf16", 2, "V2", "BF16", &APFloat::BFloat()},
      {F32, "f32", 4, "f4", "F32", &APFloat::IEEEsingle()},
      {F64, "f64", 8, "f8", "F64", &APFloat::IEEEdouble()},
      {F8E5M2, "f8E5M2", 1, "V1", "F8_E5M2", &APFloat::Float8E5M2()},
      {F8E4M3FN, "f8E4M3FN", 1, "V1", "F8_E4M3", &APFloat::Float8E4M3FN()},
      {F8E5M2FNUZ, "f8E5M2FNUZ", 1, "V1", "F8_E5M2FNUZ",
       &APFloat::Float8E5M2FNUZ()},
      {F8E4M3FNUZ, "f8E4M3FNUZ", 1, "V1", "F8_E4M3FNUZ",
       &APFloat::Float8E4M3FNUZ()},
      {F8E4M3B11FNUZ, "f8E4M3B11FNUZ", 1, "V1", "",
       &APFloat::Float8E4M3B11FNUZ()},
      {F8E4M3, "f8E4M3", 1, "V1", "", &APFloat::Float8E4M3()},
      {F8E3M4, "f8E3M4", 1, "V1", "", &APFloat::Float8E3M4()},
      {F8E8M0FNU, "f8E8M0FNU", 1, "V1", "F8_E8M0", &APFloat::Float8E8M0FNU()},
      {F6E2M3FN, "f6E2M3FN", 1, "V1", "F6_E2M3", &APFloat::Float6E2M3FN()},
      {F6E3M2FN, "f6E3M2FN", 1, "V1", "F6_E3M2", &APFloat::Float6E3M2FN()},
      {F4E2M1FN, "f4E2M1FN", 1, "V1", "F4", &APFloat::Float4E2M1FN()},
      {Opaque8, "opaque8", 1, "V1", "", nullptr}};
  return table;
}

std::optional<DType> mlir::fmt::parseDType(llvm::StringRef name) {
  for (const DTypeInfo &info : getDTypes())
    if (info.name == name)
      return info.dtype;
  return std::nullopt;
}

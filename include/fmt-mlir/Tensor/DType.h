//===- DType.h - Element types of tensors in memory -------------*- C++ -*-===//

#ifndef FMT_MLIR_TENSOR_DTYPE_H
#define FMT_MLIR_TENSOR_DTYPE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <cstdint>
#include <optional>

namespace llvm {
struct fltSemantics;
} // namespace llvm

namespace mlir::fmt {

/// Every element takes a whole number of bytes, with its bits in the low ones.
enum class DType : uint8_t {
  I1,
  I8,
  I16,
  I32,
  I64,
  UI8,
  UI16,
  UI32,
  UI64,
  F16,
  BF16,
  F32,
  F64,
  F8E5M2,
  F8E4M3FN,
  F8E5M2FNUZ,
  F8E4M3FNUZ,
  F8E4M3B11FNUZ,
  F8E4M3,
  F8E3M4,
  F8E8M0FNU,
  F6E2M3FN,
  F6E3M2FN,
  F4E2M1FN,
  /// Codes of a one-byte float whose file does not say which: NumPy saves all
  /// of ml_dtypes' alike.
  Opaque8
};

struct DTypeInfo {
  DType dtype;
  /// As MLIR spells it.
  llvm::StringLiteral name;
  unsigned bytes;
  /// NumPy's kind and size, without the byte order.
  llvm::StringLiteral numpyName;
  /// Empty where safetensors has no such type.
  llvm::StringLiteral safetensorsName;
  /// Null unless this is a float type.
  const llvm::fltSemantics *semantics;

  bool isUnsigned() const {
    return dtype == DType::I1 || (dtype >= DType::UI8 && dtype <= DType::UI64);
  }
};

llvm::ArrayRef<DTypeInfo> getDTypes();

inline const DTypeInfo &getInfo(DType dtype) {
  return getDTypes()[static_cast<size_t>(dtype)];
}

/// The type that MLIR spells `name`.
std::optional<DType> parseDType(llvm::StringRef name);

} // namespace mlir::fmt

#endif // FMT_MLIR_TENSOR_DTYPE_H

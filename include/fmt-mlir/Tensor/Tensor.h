//===- Tensor.h - Dense arrays in memory ------------------------*- C++ -*-===//

#ifndef FMT_MLIR_TENSOR_TENSOR_H
#define FMT_MLIR_TENSOR_TENSOR_H

#include "fmt-mlir/Tensor/DType.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"
#include <memory>
#include <string>

namespace mlir::fmt {

using Shape = llvm::SmallVector<int64_t, 4>;

/// The most dimensions that a tensor may have, which is also NumPy's limit.
inline constexpr size_t kMaxRank = 64;

/// Spells a type as MLIR does: `7x5xf32`. A negative size is `?`.
std::string spellType(DType dtype, llvm::ArrayRef<int64_t> shape);

/// The number of elements. Refuses negative sizes, more than kMaxRank
/// dimensions, and more elements than any memory could hold.
llvm::Expected<int64_t> countElements(llvm::ArrayRef<int64_t> shape);

/// A dense row-major array. Copies share their elements.
class Tensor {
public:
  static constexpr size_t kAlignment = 64;

  /// Owns uninitialised memory, aligned to kAlignment.
  static llvm::Expected<Tensor> allocate(DType dtype,
                                         llvm::ArrayRef<int64_t> shape);

  /// Shares the ownership of `memory`.
  static Tensor adopt(DType dtype, llvm::ArrayRef<int64_t> shape,
                      std::shared_ptr<char> memory);

  /// Borrows `data`, which must outlive the tensor and its copies.
  static Tensor view(DType dtype, llvm::ArrayRef<int64_t> shape,
                     const void *data);

  /// Borrows `values` as a vector of `dtype`, which must have the size of `T`.
  template <typename T>
  static Tensor view(DType dtype, llvm::ArrayRef<T> values) {
    assert(getInfo(dtype).bytes == sizeof(T) && "wrong element size");
    return view(dtype, static_cast<int64_t>(values.size()), values.data());
  }

  DType getDType() const { return dtype; }
  llvm::ArrayRef<int64_t> getShape() const { return shape; }
  size_t getNumElements() const { return numElements; }
  std::string spellType() const { return fmt::spellType(dtype, shape); }

  llvm::StringRef getBytes() const {
    return {data, numElements * getInfo(dtype).bytes};
  }
  char *getMutableData() {
    assert(storage && "a view is read-only");
    return storage.get();
  }

  template <typename T>
  llvm::ArrayRef<T> getValues() const {
    assert(getInfo(dtype).bytes == sizeof(T) && "wrong element size");
    return {reinterpret_cast<const T *>(data), numElements};
  }

  /// The same bytes as another type of the same size.
  Tensor bitcast(DType to) const;

  /// The same elements in another shape, which must have as many.
  Tensor reshape(llvm::ArrayRef<int64_t> to) const;
  Tensor flatten() const { return reshape(static_cast<int64_t>(numElements)); }

  /// The same values as `to`. A value that `to` does not hold is an error,
  /// unless `allowRounding` lets it become the nearest one. Integers never
  /// wrap. `roundingHint` ends the errors that rounding would avoid.
  llvm::Expected<Tensor> convert(DType to, bool allowRounding = false,
                                 llvm::StringRef roundingHint = "") const;

private:
  Tensor() = default;

  DType dtype = DType::F32;
  Shape shape;
  size_t numElements = 0;
  const char *data = nullptr;
  std::shared_ptr<char> storage;
};

struct NamedTensor {
  std::string name;
  Tensor tensor;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_TENSOR_TENSOR_H

//===- Tensor.cpp - Dense arrays in memory --------------------------------===//

#include "fmt-mlir/Tensor/Tensor.h"
#include "fmt-mlir/Runtime/Symbols.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"
#include <cstdlib>

using namespace mlir::fmt;
using namespace llvm;

static_assert(endianness::native == endianness::little,
              "tensors and their files are little-endian");

std::string mlir::fmt::spellType(DType dtype, ArrayRef<int64_t> shape) {
  std::string text;
  for (int64_t size : shape)
    text += (size < 0 ? "?" : std::to_string(size)) + "x";
  return text + getInfo(dtype).name.str();
}

Expected<int64_t> mlir::fmt::countElements(ArrayRef<int64_t> shape) {
  // Leaves room to multiply by an element's size in bits.
  constexpr int64_t kMaxElements = int64_t{1} << 56;
  if (shape.size() > kMaxRank)
    return createStringError("the shape has " + Twine(shape.size()) +
                             " dimensions, and the limit is " +
                             Twine(kMaxRank));
  int64_t count = 1;
  for (int64_t size : shape) {
    if (size < 0)
      return createStringError("the shape has the negative size " +
                               Twine(size));
    if (MulOverflow(count, size, count) || count > kMaxElements)
      return createStringError("the shape has more than 2^56 elements");
  }
  return count;
}

Expected<Tensor> Tensor::allocate(DType dtype, ArrayRef<int64_t> shape) {
  Expected<int64_t> count = countElements(shape);
  if (!count)
    return count.takeError();
  uint64_t bytes = *count * getInfo(dtype).bytes;
  auto [base, memory] = allocateReusable(static_cast<int64_t>(bytes));
  if (!memory)
    return createStringError("not enough memory for the " + Twine(bytes) +
                             " bytes of a " + fmt::spellType(dtype, shape));
  return adopt(dtype, shape, {static_cast<char *>(memory), [base](char *) {
                                std::free(base);
                              }});
}

Tensor Tensor::adopt(DType dtype, ArrayRef<int64_t> shape,
                     std::shared_ptr<char> memory) {
  Tensor tensor = view(dtype, shape, memory.get());
  tensor.storage = std::move(memory);
  return tensor;
}

Tensor Tensor::view(DType dtype, ArrayRef<int64_t> shape, const void *data) {
  Tensor tensor;
  tensor.dtype = dtype;
  tensor.shape.assign(shape);
  tensor.numElements = product_of(shape, size_t{1});
  tensor.data = static_cast<const char *>(data);
  return tensor;
}

Tensor Tensor::bitcast(DType to) const {
  assert(getInfo(to).bytes == getInfo(dtype).bytes && "sizes differ");
  Tensor tensor = *this;
  tensor.dtype = to;
  return tensor;
}

Tensor Tensor::reshape(ArrayRef<int64_t> to) const {
  assert(product_of(to, size_t{1}) == numElements && "sizes differ");
  Tensor tensor = *this;
  tensor.shape.assign(to);
  return tensor;
}

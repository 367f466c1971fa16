//===- Tensors.cpp - The C interface of tensors ---------------------------===//

#include "Support.h"
#include "fmt-mlir/Tensor/TensorFile.h"

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::capi;

Expected<DType> capi::readDType(StringRef name) {
  if (std::optional<DType> dtype = parseDType(name))
    return *dtype;
  return createStringError("there is no element type '" + name + "'");
}

Expected<Tensor> capi::borrow(const FmtTensor &tensor) {
  Expected<DType> dtype = readDType(tensor.dtype);
  if (!dtype)
    return dtype.takeError();
  ArrayRef<int64_t> shape(tensor.shape, tensor.rank);
  if (Error error = countElements(shape).takeError())
    return error;
  return Tensor::view(*dtype, shape, tensor.data);
}

FmtTensor capi::handOver(Tensor tensor) {
  auto *owner = new Tensor(std::move(tensor));
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it is a literal.
  return {.dtype = getInfo(owner->getDType()).name.data(),
          .rank = static_cast<int64_t>(owner->getShape().size()),
          .shape = owner->getShape().data(),
          .data = owner->getBytes().data(),
          .owner = owner};
}

void fmtTensorRelease(void *owner) { delete static_cast<Tensor *>(owner); }

bool fmtTensorsWrite(const char *path, const char *const *names,
                     const FmtTensor *tensors, size_t count, FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &) -> Error {
    std::vector<NamedTensor> named;
    for (size_t index = 0; index < count; ++index) {
      Expected<Tensor> tensor = borrow(tensors[index]);
      if (!tensor)
        return tensor.takeError();
      named.push_back({names[index], std::move(*tensor)});
    }
    return writeTensors(path, named);
  });
}

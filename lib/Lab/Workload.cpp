//===- Workload.cpp - What all workloads share ----------------------------===//

#include "fmt-mlir/Lab/Workload.h"
#include <cmath>

using namespace mlir::fmt;
using namespace mlir::fmt::lab;
using namespace llvm;

Expected<Tensor> Workload::scaleBy(const Tensor &tensor, int power) {
  Expected<Tensor> wide = tensor.convert(DType::F64);
  if (!wide)
    return wide;
  Expected<Tensor> scaled = Tensor::allocate(DType::F64, tensor.getShape());
  if (!scaled)
    return scaled;
  transform(wide->getValues<double>(),
            reinterpret_cast<double *>(scaled->getMutableData()),
            [&](double value) { return std::ldexp(value, power); });
  if (tensor.getDType() != DType::F32)
    return scaled;
  return scaled->convert(DType::F32, /*allowRounding=*/true);
}

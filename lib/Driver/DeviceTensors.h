//===- DeviceTensors.h - Tensors in the memory of a GPU ---------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_DRIVER_DEVICETENSORS_H
#define FMT_MLIR_LIB_DRIVER_DEVICETENSORS_H

#include "fmt-mlir/Artifact/Signature.h"
#include "fmt-mlir/Cuda/Stream.h"

namespace mlir::fmt {

llvm::Expected<Tensor> allocateOnDevice(DType dtype,
                                        llvm::ArrayRef<int64_t> shape,
                                        const cuda::Stream &stream);

llvm::Expected<Tensor> upload(const Tensor &tensor, const cuda::Stream &stream);

/// As bindArgument, for a tensor on a GPU. The result is aligned for kernels.
llvm::Expected<Tensor> bindOnDevice(const Port &argument, const Tensor &data,
                                    const cuda::Stream &stream);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_DRIVER_DEVICETENSORS_H

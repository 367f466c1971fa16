//===- Signature.h - What a model takes and gives ---------------*- C++ -*-===//

#ifndef FMT_MLIR_ARTIFACT_SIGNATURE_H
#define FMT_MLIR_ARTIFACT_SIGNATURE_H

#include "fmt-mlir/Tensor/TensorFile.h"
#include <vector>

namespace mlir::fmt {

/// An argument or a result of the entry function. A scalar has rank 0.
struct Port {
  std::string name;
  DType dtype = DType::F32;
  /// A negative size is dynamic.
  Shape shape;
  /// The type that the model itself gave this argument, if that is a proxy.
  std::optional<DType> proxy;

  std::string spellType() const { return fmt::spellType(dtype, shape); }

  /// Whether a tensor of this shape fits.
  bool accepts(llvm::ArrayRef<int64_t> actual) const;
};

struct Signature {
  std::vector<Port> arguments;
  /// Their names differ.
  std::vector<Port> results;
};

struct BindOptions {
  /// Rounds data that its argument's type does not hold exactly.
  bool allowRounding = false;
  /// How the user sets `allowRounding`, for errors.
  std::string roundingHint;
};

/// Checks the shape of `data`, and converts it to the argument's type. Errors
/// say that it came from `origin`.
llvm::Expected<Tensor> bindArgument(const Port &argument, const Tensor &data,
                                    const BindOptions &options,
                                    const llvm::Twine &origin);

/// Finds a tensor for each argument. Files with names bind first, by name, and
/// their other tensors are ignored. Each `.npy` file then takes the next
/// argument that is still unbound.
llvm::Expected<std::vector<Tensor>> bindFiles(llvm::ArrayRef<Port> arguments,
                                              llvm::ArrayRef<TensorFile> files,
                                              const BindOptions &options);

} // namespace mlir::fmt

#endif // FMT_MLIR_ARTIFACT_SIGNATURE_H

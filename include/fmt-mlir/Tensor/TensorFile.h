//===- TensorFile.h - .npy, .npz and .safetensors files ---------*- C++ -*-===//

#ifndef FMT_MLIR_TENSOR_TENSORFILE_H
#define FMT_MLIR_TENSOR_TENSORFILE_H

#include "fmt-mlir/Tensor/Tensor.h"
#include "llvm/Support/MemoryBuffer.h"
#include <functional>
#include <vector>

namespace mlir::fmt {

/// An open file of tensors. Each is decoded when it is read, so one that nobody
/// uses costs nothing and may be of any type. Errors name the file.
class TensorFile {
public:
  struct Entry {
    std::string name;
    std::function<llvm::Expected<Tensor>()> decode;
  };

  /// The contents decide the kind of file, not the name. The index of a sharded
  /// checkpoint stands for its shards.
  static llvm::Expected<TensorFile> open(llvm::StringRef path);
  static llvm::Expected<TensorFile>
  open(std::unique_ptr<llvm::MemoryBuffer> contents);

  llvm::StringRef getPath() const { return contents->getBufferIdentifier(); }

  /// False for a `.npy` file, which holds one tensor with an empty name.
  bool hasNames() const { return named; }

  /// The number of tensors, which are in the order of the file.
  size_t size() const { return entries.size(); }
  llvm::StringRef getName(size_t index) const { return entries[index].name; }
  llvm::Expected<Tensor> read(size_t index) const;

private:
  std::unique_ptr<llvm::MemoryBuffer> contents;
  std::vector<Entry> entries;
  bool named = true;
};

/// Reads every tensor of a file.
llvm::Expected<std::vector<NamedTensor>> readTensors(llvm::StringRef path);

/// Reads a file that holds exactly one tensor.
llvm::Expected<Tensor> readTensor(llvm::StringRef path);

/// Checks that `path` names a kind of file that can hold `numTensors` tensors,
/// so that a mistake shows before a long run.
llvm::Error checkTensorFileName(llvm::StringRef path, size_t numTensors);

/// Writes the kind of file that the extension of `path` names, with writeFile.
llvm::Error writeTensors(llvm::StringRef path,
                         llvm::ArrayRef<NamedTensor> tensors);

} // namespace mlir::fmt

#endif // FMT_MLIR_TENSOR_TENSORFILE_H

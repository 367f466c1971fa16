//===- TensorCodecs.h - The bytes of each kind of tensor file ---*- C++ -*-===//
//
// Errors from here do not name the file; TensorFile adds that. Entries point
// into the bytes that they came from.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_LIB_TENSOR_TENSORCODECS_H
#define FMT_MLIR_LIB_TENSOR_TENSORCODECS_H

#include "fmt-mlir/Tensor/TensorFile.h"

namespace mlir::fmt {

inline constexpr llvm::StringLiteral kNpyMagic = "\x93NUMPY";

llvm::Expected<Tensor> decodeNpy(llvm::StringRef bytes);
/// What precedes the tensor's bytes in a `.npy` file.
std::string encodeNpyHeader(const Tensor &tensor);

llvm::Expected<std::vector<TensorFile::Entry>> indexNpz(llvm::StringRef bytes);
llvm::Error encodeNpz(llvm::raw_ostream &os,
                      llvm::ArrayRef<NamedTensor> tensors);

llvm::Expected<std::vector<TensorFile::Entry>>
indexSafetensors(llvm::StringRef bytes);
/// Reads a `.safetensors.index.json`, whose shards are in `folder`.
llvm::Expected<std::vector<TensorFile::Entry>>
indexShards(llvm::StringRef text, llvm::StringRef folder);
/// As TensorFile::open, but refuses an index, which could name itself.
llvm::Expected<TensorFile> openShard(llvm::StringRef path);
llvm::Error encodeSafetensors(llvm::raw_ostream &os,
                              llvm::ArrayRef<NamedTensor> tensors);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_TENSOR_TENSORCODECS_H

//===- TensorFile.cpp - .npy, .npz and .safetensors files -----------------===//

#include "fmt-mlir/Tensor/TensorFile.h"
#include "TensorCodecs.h"
#include "fmt-mlir/Support/OutputFile.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir::fmt;
using namespace llvm;

static std::optional<StringRef> asShardIndex(StringRef bytes) {
  // Unlike text, the length of a header has a zero byte.
  bool isBinary = bytes.take_front(sizeof(uint64_t)).contains('\0');
  bytes.consume_front("\xEF\xBB\xBF");
  if (isBinary || !bytes.ltrim().starts_with("{"))
    return std::nullopt;
  return bytes;
}

static Expected<std::vector<TensorFile::Entry>> indexFile(StringRef bytes,
                                                          StringRef path) {
  if (bytes.starts_with(kNpyMagic))
    return std::vector<TensorFile::Entry>{
        {"", [bytes] { return decodeNpy(bytes); }}};
  if (std::optional<StringRef> text = asShardIndex(bytes))
    return indexShards(*text, sys::path::parent_path(path));
  if (bytes.substr(sizeof(uint64_t)).ltrim().starts_with("{"))
    return indexSafetensors(bytes);
  if (bytes.starts_with("PK"))
    return indexNpz(bytes);
  if (bytes.empty())
    return createStringError("the file is empty");
  if (bytes.starts_with("version https://git-lfs"))
    return createStringError("this is only a pointer of Git LFS; download the "
                             "file with `git lfs pull`");
  return createStringError("this is not a .npy, .npz or .safetensors file; "
                           "numpy.save and numpy.savez write the first two");
}

static Expected<TensorFile> openPath(StringRef path, bool isShard) {
  if (Error error = checkInput(path))
    return error;
  if (sys::fs::is_directory(path))
    return createFileError(
        path,
        createStringError("that is a folder; name a file in it, such as "
                          "model.safetensors or model.safetensors.index.json"));
  auto contents = MemoryBuffer::getFile(path, /*IsText=*/false,
                                        /*RequiresNullTerminator=*/false);
  if (!contents)
    return createFileError(path, contents.getError());
  if (isShard && asShardIndex((*contents)->getBuffer()))
    return createFileError(path,
                           createStringError("a shard cannot be an index"));
  return TensorFile::open(std::move(*contents));
}

Expected<TensorFile> mlir::fmt::openShard(StringRef path) {
  return openPath(path, /*isShard=*/true);
}

Expected<TensorFile> TensorFile::open(StringRef path) {
  return openPath(path, /*isShard=*/false);
}

Expected<TensorFile> TensorFile::open(std::unique_ptr<MemoryBuffer> contents) {
  TensorFile file;
  file.contents = std::move(contents);
  StringRef bytes = file.contents->getBuffer();
  file.named = !bytes.starts_with(kNpyMagic);
  if (Error error = indexFile(bytes, file.getPath()).moveInto(file.entries))
    return createFileError(file.getPath(), std::move(error));
  return file;
}

Expected<Tensor> TensorFile::read(size_t index) const {
  Expected<Tensor> tensor = entries[index].decode();
  if (tensor)
    return tensor;
  std::string which = named ? "tensor '" + entries[index].name + "': " : "";
  return createFileError(
      getPath(), createStringError(which + toString(tensor.takeError())));
}

Expected<std::vector<NamedTensor>> mlir::fmt::readTensors(StringRef path) {
  Expected<TensorFile> file = TensorFile::open(path);
  if (!file)
    return file.takeError();
  std::vector<NamedTensor> tensors;
  for (size_t index = 0; index < file->size(); ++index) {
    Expected<Tensor> tensor = file->read(index);
    if (!tensor)
      return tensor.takeError();
    tensors.push_back({file->getName(index).str(), std::move(*tensor)});
  }
  return tensors;
}

Expected<Tensor> mlir::fmt::readTensor(StringRef path) {
  Expected<TensorFile> file = TensorFile::open(path);
  if (!file)
    return file.takeError();
  if (file->size() != 1)
    return createFileError(path,
                           createStringError("expected one tensor, but found " +
                                             Twine(file->size())));
  return file->read(0);
}

static bool hasExtension(StringRef path, StringRef extension) {
  return sys::path::extension(path).equals_insensitive(extension);
}

Error mlir::fmt::checkTensorFileName(StringRef path, size_t numTensors) {
  if (hasExtension(path, ".safetensors") || hasExtension(path, ".npz"))
    return Error::success();
  if (!hasExtension(path, ".npy"))
    return createStringError("cannot write '" + path +
                             "': its name must end in .safetensors, .npz or "
                             ".npy");
  if (numTensors != 1)
    return createStringError("cannot write '" + path +
                             "': a .npy file holds one tensor, not " +
                             Twine(numTensors) + "; use .safetensors or .npz");
  return Error::success();
}

Error mlir::fmt::writeTensors(StringRef path, ArrayRef<NamedTensor> tensors) {
  if (Error error = checkTensorFileName(path, tensors.size()))
    return error;
  return writeFile(path, [&](raw_ostream &os) -> Error {
    StringSet<> names;
    for (const NamedTensor &named : tensors)
      if (!names.insert(named.name).second)
        return createStringError("two tensors are named '" + named.name + "'");
    if (hasExtension(path, ".safetensors"))
      return encodeSafetensors(os, tensors);
    if (hasExtension(path, ".npz"))
      return encodeNpz(os, tensors);
    os << encodeNpyHeader(tensors[0].tensor) << tensors[0].tensor.getBytes();
    return Error::success();
  });
}

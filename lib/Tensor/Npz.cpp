//===- Npz.cpp - NumPy's archive of arrays --------------------------------===//
//
// A zip archive with one `.npy` member for each array, stored or deflated.
//
//===----------------------------------------------------------------------===//

#include "TensorCodecs.h"
#include "llvm/ADT/ScopeExit.h"
#include <array>
#include <mutex>
#include <zip.h>

using namespace mlir::fmt;
using namespace llvm;

namespace {
struct ZipDeleter {
  void operator()(zip_t *archive) const { zip_discard(archive); }
  void operator()(zip_file_t *member) const { zip_fclose(member); }
  void operator()(zip_source_t *source) const { zip_source_free(source); }
};

template <typename T>
using Owned = std::unique_ptr<T, ZipDeleter>;

/// An archive, and the memory that it is read from or written to.
struct Archive {
  Owned<zip_source_t> memory;
  Owned<zip_t> handle;
};
} // namespace

static Error makeZipError(zip_error_t *error) {
  if (zip_error_code_zip(error) == ZIP_ER_MEMORY)
    return createStringError("there is not enough memory for the archive");
  return createStringError(Twine(zip_error_strerror(error)));
}

/// Opens the archive in `bytes`, which must outlive it.
static Expected<Archive> openArchive(StringRef bytes, int flags,
                                     Error (&makeError)(zip_error_t *)) {
  zip_error_t error;
  zip_error_init(&error);
  scope_exit release([&] { zip_error_fini(&error); });
  Archive archive;
  archive.memory.reset(zip_source_buffer_create(bytes.data(), bytes.size(),
                                                /*freep=*/0, &error));
  if (archive.memory)
    archive.handle.reset(
        zip_open_from_source(archive.memory.get(), flags, &error));
  if (!archive.handle)
    return makeError(&error);
  // libzip has taken over one reference.
  zip_source_keep(archive.memory.get());
  return archive;
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

static Error damaged(const Twine &what) {
  return createStringError("the archive is truncated or damaged: " + what);
}

static Error makeReadError(zip_error_t *error) {
  switch (zip_error_code_zip(error)) {
  case ZIP_ER_MEMORY:
    return makeZipError(error);
  case ZIP_ER_NOZIP:
    return damaged("its directory is missing");
  case ZIP_ER_CRC:
    return damaged("its checksum is wrong");
  case ZIP_ER_ZLIB:
  case ZIP_ER_COMPRESSED_DATA:
    return damaged("its data does not decompress");
  default:
    return damaged(zip_error_strerror(error));
  }
}

/// Refuses what NumPy does not write, and sizes that no member can have in an
/// archive of `archiveBytes`.
static Error checkMember(const zip_stat_t &member, uint64_t archiveBytes) {
  constexpr StringLiteral kAdvice =
      "; use numpy.savez or numpy.savez_compressed";
  // Deflate spends at least two bits on every 258 bytes.
  constexpr uint64_t kMaxDeflateRatio = 1032;
  bool isDeflated = member.comp_method == ZIP_CM_DEFLATE;
  if (!isDeflated && member.comp_method != ZIP_CM_STORE)
    return createStringError("it has zip compression method " +
                             Twine(member.comp_method) + kAdvice);
  if (member.encryption_method != ZIP_EM_NONE)
    return createStringError("it is encrypted" + kAdvice);
  if (member.comp_size > archiveBytes)
    return damaged("its data is missing");
  if (member.size / (isDeflated ? kMaxDeflateRatio : 1) > member.comp_size)
    return damaged("its size is impossible");
  return Error::success();
}

/// Fails unless `file` has exactly as many bytes as `target`.
static Error readWhole(zip_file_t *file, MutableArrayRef<char> target) {
  // zlib counts in 32 bits.
  constexpr size_t kMaxRead = size_t{1} << 30;
  int64_t size = 1;
  while (!target.empty() && size > 0) {
    size = zip_fread(file, target.data(), std::min(target.size(), kMaxRead));
    target = target.drop_front(std::max<int64_t>(size, 0));
  }
  // libzip compares the checksum only when a read goes past the end.
  if (char beyond = 0; size > 0)
    size = zip_fread(file, &beyond, sizeof(beyond));
  if (size < 0)
    return makeReadError(zip_file_get_error(file));
  return size == 0 && target.empty() ? Error::success()
                                     : damaged("its size is wrong");
}

static Expected<Tensor> readMember(zip_t *handle, uint64_t index,
                                   uint64_t archiveBytes) {
  zip_stat_t member;
  if (zip_stat_index(handle, index, ZIP_FL_ENC_RAW, &member) < 0)
    return makeReadError(zip_get_error(handle));
  if (Error error = checkMember(member, archiveBytes))
    return error;
  Owned<zip_file_t> file(zip_fopen_index(handle, index, /*flags=*/0));
  if (!file)
    return makeReadError(zip_get_error(handle));
  Expected<Tensor> bytes =
      Tensor::allocate(DType::UI8, static_cast<int64_t>(member.size));
  if (!bytes)
    return bytes;
  if (Error error =
          readWhole(file.get(), {bytes->getMutableData(), member.size}))
    return error;
  return decodeNpy(bytes->getBytes());
}

Expected<std::vector<TensorFile::Entry>> mlir::fmt::indexNpz(StringRef bytes) {
  // Only one thread at a time may use an archive of libzip's.
  struct Shared {
    Archive archive;
    std::mutex mutex;
  };
  auto shared = std::make_shared<Shared>();
  if (Error error = openArchive(bytes, ZIP_RDONLY, makeReadError)
                        .moveInto(shared->archive))
    return error;

  std::vector<TensorFile::Entry> entries;
  zip_t *handle = shared->archive.handle.get();
  for (int64_t index = 0, count = zip_get_num_entries(handle, /*flags=*/0);
       index < count; ++index) {
    StringRef name = zip_get_name(handle, index, ZIP_FL_ENC_RAW);
    if (name.ends_with("/data.pkl"))
      return createStringError("this is a PyTorch checkpoint; save its tensors "
                               "with safetensors.torch.save_file");
    auto decode = [shared, index, bytes] {
      std::scoped_lock lock(shared->mutex);
      return readMember(shared->archive.handle.get(), index, bytes.size());
    };
    if (name.consume_back(".npy"))
      entries.push_back({name.str(), decode});
  }
  return entries;
}

//===----------------------------------------------------------------------===//
// Writing
//===----------------------------------------------------------------------===//

/// Adds a stored member, whose `header` and `data` must outlive the archive.
static Error addMember(zip_t *handle, const std::string &name, StringRef header,
                       StringRef data) {
  // A fixed date gives the same tensors the same bytes.
  constexpr uint16_t kMidnight = 0, kJanuary1980 = 33;
  if (name.size() > UINT16_MAX)
    return createStringError("a tensor's name is too long for a .npz file");
  auto view = [](StringRef bytes) {
    return zip_buffer_fragment_t{const_cast<uint8_t *>(bytes.bytes_begin()),
                                 bytes.size()};
  };
  std::array fragments = {view(header), view(data)};
  zip_source_t *source = zip_source_buffer_fragment(
      handle, fragments.data(), fragments.size(), /*freep=*/0);
  int64_t index =
      source ? zip_file_add(handle, name.c_str(), source, ZIP_FL_ENC_GUESS)
             : -1;
  if (index < 0)
    zip_source_free(source);
  if (index < 0 ||
      zip_set_file_compression(handle, index, ZIP_CM_STORE, 0) < 0 ||
      zip_file_set_dostime(handle, index, kMidnight, kJanuary1980, 0) < 0)
    return makeZipError(zip_get_error(handle));
  return Error::success();
}

static Error copySource(zip_source_t *source, raw_ostream &os) {
  if (zip_source_open(source) < 0)
    return makeZipError(zip_source_error(source));
  std::vector<char> chunk(size_t{1} << 20);
  int64_t size = 0;
  while ((size = zip_source_read(source, chunk.data(), chunk.size())) > 0)
    os.write(chunk.data(), size);
  return size < 0 ? makeZipError(zip_source_error(source)) : Error::success();
}

Error mlir::fmt::encodeNpz(raw_ostream &os, ArrayRef<NamedTensor> tensors) {
  // Before 1.10, libzip cannot write an empty archive. It is one blank record.
  if (tensors.empty()) {
    (os << "PK\5\6").write_zeros(18);
    return Error::success();
  }
  // libzip seeks as it writes, which `os` may not allow.
  Expected<Archive> archive = openArchive({}, ZIP_TRUNCATE, makeZipError);
  if (!archive)
    return archive.takeError();
  std::vector<std::string> headers(tensors.size());
  for (auto [named, header] : zip_equal(tensors, headers)) {
    header = encodeNpyHeader(named.tensor);
    if (Error error = addMember(archive->handle.get(), named.name + ".npy",
                                header, named.tensor.getBytes()))
      return error;
  }
  // Closing writes the archive, and frees it if that succeeds.
  zip_t *handle = archive->handle.release();
  if (zip_close(handle) < 0) {
    archive->handle.reset(handle);
    return makeZipError(zip_get_error(handle));
  }
  return copySource(archive->memory.get(), os);
}

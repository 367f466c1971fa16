//===- Npz.cpp - NumPy's archive of arrays --------------------------------===//
//
// A zip archive with one `.npy` member for each array, stored or deflated.
// Sizes and offsets of 32 bits that are all ones stand for zip64 fields.
//
//===----------------------------------------------------------------------===//

#include "TensorCodecs.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/EndianStream.h"
#include <climits>

#define ZLIB_CONST
#include <zlib.h>

using namespace mlir::fmt;
using namespace llvm;

static constexpr StringLiteral kLocalMagic = "PK\3\4";
static constexpr StringLiteral kCentralMagic = "PK\1\2";
static constexpr StringLiteral kEndMagic = "PK\5\6";
static constexpr StringLiteral kEnd64Magic = "PK\6\6";
static constexpr StringLiteral kLocatorMagic = "PK\6\7";
static constexpr uint64_t kLocatorBytes = 20;
static constexpr uint16_t kZip64Tag = 1, kZip64Version = 45;
static constexpr uint16_t kStored = 0, kDeflated = 8;

namespace {
struct Member {
  StringRef name;
  uint16_t method = kStored;
  uint32_t checksum = 0;
  uint64_t size = 0, storedSize = 0, offset = 0;
};

/// Reads little-endian fields, and remembers whether all of them were there.
class FieldReader {
public:
  FieldReader(StringRef bytes, uint64_t offset) : rest(bytes.substr(offset)) {}

  StringRef take(uint64_t size) {
    ok &= size <= rest.size();
    StringRef field = rest.take_front(size);
    rest = rest.substr(size);
    return field;
  }
  template <typename T>
  T read() {
    StringRef field = take(sizeof(T));
    return ok ? support::endian::read<T>(field.data(), endianness::little) : 0;
  }
  void expect(StringRef magic) { ok &= take(magic.size()) == magic; }
  explicit operator bool() const { return ok; }

private:
  StringRef rest;
  bool ok = true;
};
} // namespace

static uint32_t updateChecksum(uint32_t checksum, StringRef bytes) {
  return bytes.empty() ? checksum
                       : crc32_z(checksum, bytes.bytes_begin(), bytes.size());
}

static Error damaged(const Twine &what) {
  return createStringError("the archive is truncated or damaged: " + what);
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

static Expected<Tensor> inflateMember(StringRef stored, uint64_t size) {
  // Deflate spends at least two bits on every 258 bytes.
  if (size / 1032 > stored.size())
    return damaged("its size is impossible");
  Expected<Tensor> bytes =
      Tensor::allocate(DType::UI8, static_cast<int64_t>(size));
  if (!bytes)
    return bytes;

  z_stream stream{};
  int status = inflateInit2(&stream, -MAX_WBITS);
  scope_exit release([&] { inflateEnd(&stream); });
  stream.next_in = stored.bytes_begin();
  stream.next_out = reinterpret_cast<Bytef *>(bytes->getMutableData());
  while (status == Z_OK) {
    stream.avail_in =
        std::min<uint64_t>(stored.size() - stream.total_in, UINT_MAX);
    stream.avail_out = std::min<uint64_t>(size - stream.total_out, UINT_MAX);
    status = inflate(&stream, Z_NO_FLUSH);
  }
  if (status != Z_STREAM_END || stream.total_out != size)
    return damaged("its data does not decompress");
  return bytes;
}

static Expected<Tensor> decodeMember(StringRef archive, const Member &member) {
  FieldReader in(archive, member.offset);
  in.expect(kLocalMagic);
  in.take(22); // Repeats the directory.
  size_t nameBytes = in.read<uint16_t>(), extraBytes = in.read<uint16_t>();
  in.take(nameBytes + extraBytes);
  StringRef bytes = in.take(member.storedSize);
  if (!in)
    return damaged("its data is missing");

  std::optional<Tensor> inflated;
  if (member.method == kDeflated) {
    if (Error error = inflateMember(bytes, member.size).moveInto(inflated))
      return error;
    bytes = inflated->getBytes();
  } else if (member.method != kStored) {
    return createStringError("it has zip compression method " +
                             Twine(member.method) +
                             "; use numpy.savez or numpy.savez_compressed");
  }
  if (updateChecksum(0, bytes) != member.checksum)
    return damaged("its checksum is wrong");
  return decodeNpy(bytes);
}

static std::optional<Member> readDirectoryEntry(FieldReader &in) {
  Member member;
  in.expect(kCentralMagic);
  in.take(6); // Versions and flags.
  member.method = in.read<uint16_t>();
  in.take(4); // Time and date.
  member.checksum = in.read<uint32_t>();
  member.storedSize = in.read<uint32_t>();
  member.size = in.read<uint32_t>();
  auto nameBytes = in.read<uint16_t>(), extraBytes = in.read<uint16_t>(),
       commentBytes = in.read<uint16_t>();
  in.take(8); // Disk and attributes.
  member.offset = in.read<uint32_t>();
  member.name = in.take(nameBytes);
  FieldReader extras(in.take(extraBytes), 0);
  in.take(commentBytes);

  while (extras) {
    auto tag = extras.read<uint16_t>();
    FieldReader wide(extras.take(extras.read<uint16_t>()), 0);
    if (tag != kZip64Tag)
      continue;
    for (uint64_t *field : {&member.size, &member.storedSize, &member.offset})
      if (*field == UINT32_MAX)
        *field = wide.read<uint64_t>();
    if (!wide)
      return std::nullopt;
  }
  return in ? std::optional(member) : std::nullopt;
}

Expected<std::vector<TensorFile::Entry>> mlir::fmt::indexNpz(StringRef bytes) {
  size_t endOffset = bytes.rfind(kEndMagic);
  FieldReader end(bytes, endOffset);
  end.take(10); // Magic and disks.
  uint64_t count = end.read<uint16_t>();
  end.take(4); // The directory's size.
  uint64_t directoryOffset = end.read<uint32_t>();
  end.take(end.read<uint16_t>());

  FieldReader locator(bytes, endOffset - kLocatorBytes);
  locator.expect(kLocatorMagic);
  if (end && locator) {
    locator.take(4); // Disk.
    end = FieldReader(bytes, locator.read<uint64_t>());
    end.expect(kEnd64Magic);
    end.take(28); // Size, versions and disks.
    count = end.read<uint64_t>();
    end.take(8); // The directory's size.
    directoryOffset = end.read<uint64_t>();
  }
  if (!end)
    return damaged("its directory is missing");

  std::vector<TensorFile::Entry> entries;
  FieldReader directory(bytes, directoryOffset);
  for (; count; --count) {
    std::optional<Member> member = readDirectoryEntry(directory);
    if (!member)
      return damaged("its directory is incomplete");
    StringRef name = member->name;
    if (name.ends_with("/data.pkl"))
      return createStringError("this is a PyTorch checkpoint; save its tensors "
                               "with safetensors.torch.save_file");
    if (name.consume_back(".npy"))
      entries.push_back({name.str(), [bytes, member = *member] {
                           return decodeMember(bytes, member);
                         }});
  }
  return entries;
}

//===----------------------------------------------------------------------===//
// Writing
//===----------------------------------------------------------------------===//

template <typename... Fields>
static void writeFields(raw_ostream &os, Fields... fields) {
  (support::endian::write(os, fields, endianness::little), ...);
}

/// The fields that a member's own header shares with the directory.
static void writeCommonFields(raw_ostream &os, const Member &member,
                              uint16_t extraBytes) {
  constexpr uint16_t kUtf8Names = 1 << 11, kMidnight = 0, kJanuary1980 = 33;
  writeFields(os, kZip64Version, kUtf8Names, kStored, kMidnight, kJanuary1980,
              member.checksum, UINT32_MAX, UINT32_MAX,
              static_cast<uint16_t>(member.name.size()), extraBytes);
}

Error mlir::fmt::encodeNpz(raw_ostream &os, ArrayRef<NamedTensor> tensors) {
  std::string directory;
  raw_string_ostream central(directory);
  uint64_t start = os.tell();
  for (const auto &[name, tensor] : tensors) {
    std::string fileName = name + ".npy", header = encodeNpyHeader(tensor);
    if (fileName.size() > UINT16_MAX)
      return createStringError("a tensor's name is too long for a .npz file");
    Member member;
    member.name = fileName;
    member.checksum =
        updateChecksum(updateChecksum(0, header), tensor.getBytes());
    member.size = header.size() + tensor.getBytes().size();
    member.offset = os.tell() - start;

    os << kLocalMagic;
    writeCommonFields(os, member, /*extraBytes=*/20);
    os << fileName;
    writeFields(os, kZip64Tag, uint16_t{16}, member.size, member.size);
    os << header << tensor.getBytes();

    central << kCentralMagic;
    writeFields(central, kZip64Version);
    writeCommonFields(central, member, /*extraBytes=*/28);
    central.write_zeros(10); // Comment, disk and attributes.
    writeFields(central, UINT32_MAX);
    central << fileName;
    writeFields(central, kZip64Tag, uint16_t{24}, member.size, member.size,
                member.offset);
  }

  uint64_t offset = os.tell() - start, size = directory.size(),
           count = tensors.size();
  // NumPy knows an empty archive only by the plain end record.
  if (count) {
    os << directory << kEnd64Magic;
    writeFields(os, /*remainingBytes=*/uint64_t{44}, kZip64Version,
                kZip64Version, /*disks=*/uint64_t{0}, count, count, size,
                offset);
    os << kLocatorMagic;
    writeFields(os, /*disk=*/uint32_t{0}, offset + size,
                /*numDisks=*/uint32_t{1});
  }
  auto clamp = [](uint64_t value, auto max) {
    return static_cast<decltype(max)>(std::min<uint64_t>(value, max));
  };
  uint16_t shortCount = clamp(count, uint16_t{UINT16_MAX});
  os << kEndMagic;
  writeFields(os, /*disks=*/uint32_t{0}, shortCount, shortCount,
              clamp(size, UINT32_MAX), clamp(offset, UINT32_MAX),
              /*commentBytes=*/uint16_t{0});
  return Error::success();
}

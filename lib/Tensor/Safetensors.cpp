//===- Safetensors.cpp - The safetensors file format ----------------------===//
//
// The length of a header, the header as JSON, and the tensors' bytes without
// gaps. Types of fewer than eight bits are packed, lowest bits first.
//
//===----------------------------------------------------------------------===//

#include "TensorCodecs.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/JSON.h"
#include <filesystem>
#include <set>

using namespace mlir::fmt;
using namespace llvm;

/// The limit of the safetensors library.
static constexpr uint64_t kMaxHeaderBytes = 100'000'000;
static constexpr StringLiteral kMetadataKey = "__metadata__";

namespace {
struct Record {
  std::string name, dtype;
  std::vector<int64_t> shape;
  std::vector<uint64_t> offsets;
  /// Null for a type that Tensor lacks.
  const DTypeInfo *info = nullptr;
};
} // namespace

static unsigned getStoredBits(const DTypeInfo &info) {
  return info.semantics ? APFloat::getSizeInBits(*info.semantics)
                        : 8 * info.bytes;
}

/// LLVM's JSON parser recurses without a limit. A header nests three deep.
static bool nestsTooDeeply(StringRef text) {
  constexpr int kMaxDepth = 16;
  int depth = 0;
  bool inString = false;
  for (size_t index = 0; index < text.size() && depth <= kMaxDepth; ++index) {
    char c = text[index];
    if (c == '"')
      inString = !inString;
    else if (inString)
      index += c == '\\';
    else
      depth += (c == '{' || c == '[') - (c == '}' || c == ']');
  }
  return depth > kMaxDepth;
}

static Expected<json::Value> parseJSON(StringRef text, StringRef what) {
  Expected<json::Value> value = nestsTooDeeply(text)
                                    ? createStringError("it nests too deeply")
                                    : json::parse(text);
  if (value)
    return value;
  return createStringError("the " + what +
                           " is damaged: " + toString(value.takeError()));
}

static Expected<Record> parseRecord(StringRef name, const json::Value &value) {
  Record record;
  record.name = name;
  json::Path::Root root;
  json::ObjectMapper mapper(value, root);
  if (!mapper || !mapper.map("dtype", record.dtype) ||
      !mapper.map("shape", record.shape) ||
      !mapper.map("data_offsets", record.offsets))
    return root.getError();
  if (record.offsets.size() != 2 || record.offsets[0] > record.offsets[1])
    return createStringError("data_offsets must be a start and an end");
  Expected<int64_t> count = countElements(record.shape);
  if (!count)
    return count.takeError();

  for (const DTypeInfo &info : getDTypes())
    if (!record.dtype.empty() && info.safetensorsName == record.dtype)
      record.info = &info;
  if (!record.info)
    return record;
  uint64_t size = record.offsets[1] - record.offsets[0];
  uint64_t needed = divideCeil(*count * getStoredBits(*record.info), 8);
  if (size != needed)
    return createStringError(
        "a " + spellType(record.info->dtype, record.shape) + " takes " +
        Twine(needed) + " bytes, but its offsets span " + Twine(size));
  return record;
}

static Expected<Tensor> decodeRecord(const Record &record, StringRef data) {
  if (!record.info)
    return createStringError("the dtype '" + record.dtype +
                             "' is not supported; save the tensor as bool, an "
                             "integer type or a real float type");
  Expected<Tensor> tensor = Tensor::allocate(record.info->dtype, record.shape);
  if (!tensor)
    return tensor;
  StringRef bytes = data.slice(record.offsets[0], record.offsets[1]);
  char *target = tensor->getMutableData();
  unsigned width = getStoredBits(*record.info);
  if (width >= 8) {
    llvm::copy(bytes, target);
    return tensor;
  }
  const uint8_t *source = bytes.bytes_begin();
  unsigned pending = 0, numPending = 0;
  for (size_t count = tensor->getNumElements(); count; --count) {
    if (numPending < width) {
      pending |= *source++ << numPending;
      numPending += 8;
    }
    *target++ = static_cast<char>(pending & maskTrailingOnes<unsigned>(width));
    pending >>= width;
    numPending -= width;
  }
  return tensor;
}

Expected<std::vector<TensorFile::Entry>>
mlir::fmt::indexSafetensors(StringRef bytes) {
  uint64_t length = support::endian::read64le(bytes.data());
  bytes = bytes.drop_front(sizeof(length));
  if (length > kMaxHeaderBytes)
    return createStringError("the header claims " + Twine(length) +
                             " bytes, and the limit is " +
                             Twine(kMaxHeaderBytes));
  if (length > bytes.size())
    return createStringError("the file is truncated: it ends in its header");
  StringRef text = bytes.take_front(length), data = bytes.drop_front(length);
  Expected<json::Value> header = parseJSON(text, "header");
  if (!header)
    return header.takeError();

  // The file was recognised by its opening brace, so this is an object.
  std::vector<Record> records;
  for (const auto &[key, value] : *header->getAsObject()) {
    StringRef name = key;
    if (name == kMetadataKey)
      continue;
    if (Error error = parseRecord(name, value).moveInto(records.emplace_back()))
      return createStringError("the header is inconsistent: tensor '" + name +
                               "': " + toString(std::move(error)));
  }
  llvm::sort(records, [](const Record &lhs, const Record &rhs) {
    return std::tie(lhs.offsets, lhs.name) < std::tie(rhs.offsets, rhs.name);
  });

  std::vector<TensorFile::Entry> entries;
  uint64_t end = 0;
  for (const Record &record : records) {
    if (record.offsets[0] != end)
      return createStringError("the header is inconsistent: tensor '" +
                               record.name + "' starts at byte " +
                               Twine(record.offsets[0]) + ", not at " +
                               Twine(end) + " where the one before it ends");
    end = record.offsets[1];
    entries.push_back(
        {record.name, [record, data] { return decodeRecord(record, data); }});
  }
  if (end != data.size())
    return createStringError(
        Twine("the file is ") +
        (data.size() < end ? "truncated" : "inconsistent") +
        ": its tensors take " + Twine(end) + " bytes, but " +
        Twine(data.size()) + " follow the header");
  return entries;
}

Expected<std::vector<TensorFile::Entry>>
mlir::fmt::indexShards(StringRef text, StringRef folder) {
  Expected<json::Value> index = parseJSON(text, "index");
  if (!index)
    return index.takeError();
  std::map<std::string, std::string> shardNames;
  json::Path::Root root;
  if (!json::ObjectMapper(*index, root).map("weight_map", shardNames))
    return createStringError("this is JSON, but no .safetensors.index.json: " +
                             toString(root.getError()));
  std::map<std::string, std::set<std::string>> shards;
  for (const auto &[tensor, shard] : shardNames)
    shards[shard].insert(tensor);

  std::vector<TensorFile::Entry> entries;
  for (auto &[name, wanted] : shards) {
    std::string path = std::filesystem::path(folder.str()) / name;
    Expected<TensorFile> opened = openShard(path);
    if (!opened)
      return opened.takeError();
    auto shard = std::make_shared<TensorFile>(std::move(*opened));
    for (size_t number = 0; number < shard->size(); ++number)
      if (std::string tensor(shard->getName(number)); wanted.erase(tensor))
        entries.push_back({tensor, [=] { return shard->read(number); }});
    if (!wanted.empty())
      return createStringError("the shard '" + path + "' lacks the tensor '" +
                               *wanted.begin() +
                               "'; copy the checkpoint again");
  }
  return entries;
}

static void writeElements(raw_ostream &os, const Tensor &tensor) {
  unsigned width = getStoredBits(getInfo(tensor.getDType()));
  if (width >= 8) {
    os << tensor.getBytes();
    return;
  }
  unsigned pending = 0, numPending = 0;
  for (uint8_t code : tensor.getValues<uint8_t>()) {
    pending |= (code & maskTrailingOnes<unsigned>(width)) << numPending;
    numPending += width;
    if (numPending >= 8) {
      os << static_cast<char>(pending);
      pending >>= 8;
      numPending -= 8;
    }
  }
}

Error mlir::fmt::encodeSafetensors(raw_ostream &os,
                                   ArrayRef<NamedTensor> tensors) {
  // With the widest types first, every tensor is aligned to its elements.
  SmallVector<const NamedTensor *> order(make_pointer_range(tensors));
  llvm::sort(order, [](const NamedTensor *lhs, const NamedTensor *rhs) {
    return std::pair(getInfo(rhs->tensor.getDType()).bytes, lhs) <
           std::pair(getInfo(lhs->tensor.getDType()).bytes, rhs);
  });

  json::Object header;
  uint64_t offset = 0;
  for (const auto &[name, tensor] : make_pointee_range(order)) {
    const DTypeInfo &info = getInfo(tensor.getDType());
    uint64_t bits = tensor.getNumElements() * getStoredBits(info);
    if (info.safetensorsName.empty() || bits % 8 || name == kMetadataKey ||
        !json::isUTF8(name))
      return createStringError("safetensors cannot hold the " +
                               tensor.spellType() + " named '" + name +
                               "'; use .npz");
    header[name] = json::Object{{"dtype", info.safetensorsName},
                                {"shape", json::Array(tensor.getShape())},
                                {"data_offsets", {offset, offset + bits / 8}}};
    offset += bits / 8;
  }

  std::string text;
  raw_string_ostream(text) << json::Value(std::move(header));
  text.resize(alignTo(text.size(), 8), ' ');
  support::endian::write<uint64_t>(os, text.size(), endianness::little);
  os << text;
  for (const NamedTensor *named : order)
    writeElements(os, named->tensor);
  return Error::success();
}

//===- CompiledProgram.cpp - A model as machine code ----------------------===//
//
// A blob is a magic line, a checksum of the rest, one line of JSON, and the
// object files.
//
//===----------------------------------------------------------------------===//

#include "fmt-mlir/Artifact/CompiledProgram.h"
#include "fmt-mlir/Report/Report.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace mlir::fmt;
using namespace llvm;

/// Raise the number when an earlier blob could no longer be read or run.
static constexpr StringLiteral kMagic = "fmt-mlir program 1\n";

// LLVM's JSON finds these by the namespace of their arguments.
namespace mlir::fmt {

static json::Value toJSON(DType dtype) { return getInfo(dtype).name; }

static bool fromJSON(const json::Value &value, DType &dtype, json::Path path) {
  std::optional<DType> parsed = parseDType(value.getAsString().value_or(""));
  if (parsed)
    dtype = *parsed;
  else
    path.report("expected an element type");
  return parsed.has_value();
}

static json::Value toJSON(const Port &port) {
  return json::Object{{"name", toJSONText(port.name)},
                      {"dtype", port.dtype},
                      {"shape", json::Array(port.shape)},
                      {"proxy", port.proxy}};
}

static bool fromJSON(const json::Value &value, Port &port, json::Path path) {
  json::ObjectMapper mapper(value, path);
  std::vector<int64_t> shape;
  if (!mapper || !mapper.map("shape", shape))
    return false;
  port.shape.assign(shape.begin(), shape.end());
  return mapper.map("name", port.name) && mapper.map("dtype", port.dtype) &&
         mapper.map("proxy", port.proxy);
}

static json::Value toJSON(const WatchInfo &watch) {
  return json::Object{{"name", toJSONText(watch.name)},
                      {"location", toJSONText(watch.location)},
                      {"to_infinity", watch.sitesToInfinity},
                      {"to_nan", watch.sitesToNaN}};
}

static bool fromJSON(const json::Value &value, WatchInfo &watch,
                     json::Path path) {
  json::ObjectMapper mapper(value, path);
  return mapper && mapper.map("name", watch.name) &&
         mapper.map("location", watch.location) &&
         mapper.map("to_infinity", watch.sitesToInfinity) &&
         mapper.map("to_nan", watch.sitesToNaN);
}

static json::Value toJSON(const DeviceCode &code) {
  return json::Object{
      {"ptx", code.ptx},
      {"failures", json::Array(map_range(code.failures, toJSONText))},
      {"gpu", code.gpu}};
}

static bool fromJSON(const json::Value &value, DeviceCode &code,
                     json::Path path) {
  json::ObjectMapper mapper(value, path);
  return mapper && mapper.map("ptx", code.ptx) &&
         mapper.map("failures", code.failures) && mapper.map("gpu", code.gpu);
}

} // namespace mlir::fmt

void CompiledProgram::serialize(raw_ostream &os) const {
  json::Array formats, warnings;
  for (const AnyFormat &format : info.formats)
    formats.push_back(formatv("{0}", toJSON(format)).str());
  for (const std::string &warning : info.warnings)
    warnings.push_back(toJSONText(warning));
  std::string objects;
  auto append = [&](const ObjectCode &part) {
    json::Array sizes;
    for (const std::string &object : part.objects) {
      sizes.push_back(object.size());
      objects += object;
    }
    return sizes;
  };
  json::Value header = json::Object{{"name", toJSONText(info.name)},
                                    {"arguments", info.signature.arguments},
                                    {"results", info.signature.results},
                                    {"sites", info.sites},
                                    {"formats", std::move(formats)},
                                    {"warnings", std::move(warnings)},
                                    {"diagnostics", info.diagnostics},
                                    {"watch", toKeyword(info.watch)},
                                    {"watches", info.watches},
                                    {"varies_layout", info.variesLayout},
                                    {"choices", info.choices},
                                    {"histories", info.histories},
                                    {"frozen", info.frozen},
                                    {"cpu", code.cpu.name},
                                    {"features", code.cpu.features},
                                    {"objects", append(code)}};

  if (device)
    (*header.getAsObject())["device"] = *device;
  if (preparation)
    (*header.getAsObject())["preparation"] = append(*preparation);

  std::string body = formatv("{0}\n", header).str() + objects;
  os << kMagic;
  support::endian::write(os, xxh3_64bits(body), endianness::little);
  os << body;
}

Expected<CompiledProgram> CompiledProgram::deserialize(StringRef blob) {
  if (!blob.consume_front(kMagic))
    return createStringError(
        "this is not a program that this version of fmt-mlir compiled");
  StringRef body = blob.substr(sizeof(uint64_t));
  if (body.empty() ||
      support::endian::read64le(blob.data()) != xxh3_64bits(body))
    return createStringError("the compiled program is truncated or damaged");

  auto [text, objects] = body.split('\n');
  Expected<json::Value> header = json::parse(text);
  if (!header)
    return header.takeError();
  CompiledProgram program;
  ProgramInfo &info = program.info;
  std::vector<std::string> formats;
  std::vector<uint64_t> objectSizes;
  std::optional<std::vector<uint64_t>> preparationSizes;
  std::string watch;
  json::Path::Root root;
  json::ObjectMapper mapper(*header, root);
  if (!mapper || !mapper.map("name", info.name) ||
      !mapper.map("arguments", info.signature.arguments) ||
      !mapper.map("results", info.signature.results) ||
      !mapper.map("sites", info.sites) || !mapper.map("formats", formats) ||
      !mapper.map("warnings", info.warnings) ||
      !mapper.mapOptional("diagnostics", info.diagnostics) ||
      !mapper.mapOptional("watch", watch) ||
      !mapper.mapOptional("watches", info.watches) ||
      !mapper.mapOptional("varies_layout", info.variesLayout) ||
      !mapper.mapOptional("choices", info.choices) ||
      !mapper.mapOptional("histories", info.histories) ||
      !mapper.mapOptional("frozen", info.frozen) ||
      !mapper.mapOptional("preparation", preparationSizes) ||
      !mapper.mapOptional("device", program.device) ||
      !mapper.map("cpu", program.code.cpu.name) ||
      !mapper.map("features", program.code.cpu.features) ||
      !mapper.map("objects", objectSizes))
    return root.getError();

  info.watch = fromKeyword<Watch>(watch).value_or(Watch::None);
  for (const std::string &format : formats)
    if (Error error = parseAnyFormatDocument(format, "")
                          .moveInto(info.formats.emplace_back()))
      return error;
  auto take = [&](ArrayRef<uint64_t> sizes) {
    ObjectCode part{program.code.cpu, {}};
    for (uint64_t size : sizes) {
      part.objects.emplace_back(objects.take_front(size));
      objects = objects.substr(size);
    }
    return part;
  };
  program.code = take(objectSizes);
  if (preparationSizes)
    program.preparation = take(*preparationSizes);
  return program;
}

//===- Signature.cpp - What a model takes and gives -----------------------===//

#include "fmt-mlir/Artifact/Signature.h"
#include "fmt-mlir/Report/Table.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir::fmt;
using namespace llvm;

bool Port::accepts(ArrayRef<int64_t> actual) const {
  return llvm::equal(shape, actual, [](int64_t expected, int64_t size) {
    return expected < 0 || expected == size;
  });
}

Expected<Tensor> mlir::fmt::bindArgument(const Port &argument,
                                         const Tensor &data,
                                         const BindOptions &options,
                                         const Twine &origin) {
  auto mismatch = [&](const Twine &reason) {
    return createStringError("argument '" + argument.name + "' expects " +
                             argument.spellType() + ", but " + origin +
                             " holds " + data.spellType() + reason);
  };
  if (!argument.accepts(data.getShape()))
    return mismatch("");

  // MLIR's integers are signless, so unsigned data of their width is theirs.
  const DTypeInfo &from = getInfo(data.getDType()),
                  &to = getInfo(argument.dtype);
  if (argument.proxy && !to.semantics && from.semantics)
    return mismatch(": with boundary=bits it takes the format's codes, so view "
                    "the data as integers, or leave that out");
  if (from.name.starts_with("ui") && from.name.drop_front() == to.name)
    return data.bitcast(argument.dtype);

  bool isProxyCodes = from.dtype == DType::Opaque8 && argument.proxy &&
                      getInfo(*argument.proxy).bytes == 1;
  Expected<Tensor> converted =
      (isProxyCodes ? data.bitcast(*argument.proxy) : data)
          .convert(argument.dtype, options.allowRounding, options.roundingHint);
  if (!converted)
    return mismatch(": " + toString(converted.takeError()));
  return converted;
}

namespace {
/// One tensor of one file.
struct Source {
  const TensorFile *file = nullptr;
  size_t index = 0;
};
} // namespace

/// The first few names, and how many more there are.
static std::string listSome(ArrayRef<std::string> items) {
  constexpr size_t kMaxListed = 4;
  std::string text = join(items.take_front(kMaxListed), ", ");
  if (items.size() > kMaxListed)
    text += " and " + spellCount(items.size() - kMaxListed) + " more";
  return text;
}

static Error reportMissing(ArrayRef<Port> arguments, ArrayRef<Source> sources,
                           ArrayRef<TensorFile> files) {
  std::vector<std::string> missing, unused;
  for (auto [argument, source] : zip_equal(arguments, sources))
    if (!source.file)
      missing.push_back("'" + argument.name + "' (" + argument.spellType() +
                        ")");
  if (missing.empty())
    return Error::success();

  for (const TensorFile &file : files)
    for (size_t index = 0; file.hasNames() && index < file.size(); ++index)
      if (!is_contained(map_range(arguments, std::mem_fn(&Port::name)),
                        file.getName(index)))
        unused.push_back(("'" + file.getName(index) + "'").str());
  std::string message = "no input for argument";
  message += (missing.size() > 1 ? "s " : " ") + listSome(missing) +
             "; give a .npy file for each, or a .safetensors or .npz file "
             "with tensors of these names";
  if (!unused.empty())
    message += "; the inputs also hold " + listSome(unused) +
               ", which no argument is named";
  return createStringError(message);
}

static Expected<std::vector<Source>> findSources(ArrayRef<Port> arguments,
                                                 ArrayRef<TensorFile> files) {
  StringMap<SmallVector<Source, 1>> named;
  for (const TensorFile &file : files)
    for (size_t index = 0; file.hasNames() && index < file.size(); ++index)
      named[file.getName(index)].push_back({&file, index});

  std::vector<Source> sources(arguments.size());
  for (auto [argument, source] : zip_equal(arguments, sources)) {
    ArrayRef<Source> found = named[argument.name];
    if (found.size() > 1)
      return createStringError("argument '" + argument.name +
                               "' is given twice: by '" +
                               found[0].file->getPath() + "' and by '" +
                               found[1].file->getPath() + "'");
    if (!found.empty())
      source = found.front();
  }

  for (const TensorFile &file : files) {
    if (file.hasNames())
      continue;
    auto next = find_if(sources, [](Source source) { return !source.file; });
    if (next == sources.end())
      return createStringError("no argument is left for '" + file.getPath() +
                               "': the model takes " +
                               spellCount(arguments.size(), "argument"));
    next->file = &file;
  }
  if (Error error = reportMissing(arguments, sources, files))
    return error;
  return sources;
}

Expected<std::vector<Tensor>> mlir::fmt::bindFiles(ArrayRef<Port> arguments,
                                                   ArrayRef<TensorFile> files,
                                                   const BindOptions &options) {
  Expected<std::vector<Source>> sources = findSources(arguments, files);
  if (!sources)
    return sources.takeError();
  std::vector<Tensor> tensors;
  for (auto [argument, source] : zip_equal(arguments, *sources)) {
    Expected<Tensor> data = source.file->read(source.index);
    if (!data)
      return data.takeError();
    Expected<Tensor> bound = bindArgument(argument, *data, options,
                                          "'" + source.file->getPath() + "'");
    if (!bound)
      return bound.takeError();
    tensors.push_back(std::move(*bound));
  }
  return tensors;
}

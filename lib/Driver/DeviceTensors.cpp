//===- DeviceTensors.cpp - Tensors in the memory of a GPU -----------------===//

#include "DeviceTensors.h"

#include "fmt-mlir/Cuda/Layout.h"
#include "fmt-mlir/Driver/Program.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/Support/Alignment.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir::fmt;
using namespace llvm;

Expected<Tensor> mlir::fmt::allocateOnDevice(DType dtype,
                                             ArrayRef<int64_t> shape,
                                             const cuda::Stream &stream) {
  Expected<int64_t> count = countElements(shape);
  if (!count)
    return count.takeError();
  Expected<std::shared_ptr<char>> memory =
      stream.allocate(*count * getInfo(dtype).bytes);
  if (!memory)
    return memory.takeError();
  return Tensor::adopt(dtype, shape, std::move(*memory));
}

static Expected<Tensor> copy(const Tensor &tensor, const cuda::Stream &stream,
                             decltype(&cuda::Stream::copy) transfer) {
  Expected<Tensor> result =
      allocateOnDevice(tensor.getDType(), tensor.getShape(), stream);
  if (!result)
    return result;
  StringRef bytes = tensor.getBytes();
  if (Error error = (stream.*transfer)(result->getMutableData(), bytes.begin(),
                                       bytes.size()))
    return error;
  return result;
}

Expected<Tensor> mlir::fmt::upload(const Tensor &tensor,
                                   const cuda::Stream &stream) {
  return copy(tensor, stream, &cuda::Stream::upload);
}

/// The op of `arith` that gives each value of `from` unchanged, or nothing.
static StringRef findWidening(const DTypeInfo &from, const DTypeInfo &to) {
  if (from.dtype == DType::Opaque8 || to.bytes <= from.bytes)
    return {};
  if (from.semantics)
    return to.semantics && to.bytes >= 4 ? "extf" : "";
  if (!to.semantics)
    return from.isUnsigned() ? "extui" : to.isUnsigned() ? "" : "extsi";
  if (8 * from.bytes > APFloat::semanticsPrecision(*to.semantics))
    return {};
  return from.isUnsigned() ? "uitofp" : "sitofp";
}

static DType getSignless(DType dtype) {
  StringRef name = getInfo(dtype).name;
  return name.starts_with("ui") ? *parseDType(name.drop_front()) : dtype;
}

/// Takes signless types.
static Expected<const Program &> getWidening(DType from, DType to,
                                             StringRef op) {
  static std::mutex mutex;
  // Never destroyed, as the driver may be gone first.
  static auto *programs = new StringMap<Program>;
  std::string text =
      formatv("func.func @main(%x: tensor<?x{0}>) -> tensor<?x{1}> {{\n"
              "  %y = arith.{2} %x : tensor<?x{0}> to tensor<?x{1}>\n"
              "  return %y : tensor<?x{1}>\n}",
              getInfo(from).name, getInfo(to).name, op);
  std::scoped_lock lock(mutex);
  if (!programs->contains(text)) {
    Expected<Model> model = Model::parse(text, "conversion");
    if (!model)
      return model.takeError();
    Expected<CompiledProgram> compiled =
        model->compile({.counters = false, .gpu = 0});
    if (!compiled)
      return compiled.takeError();
    Expected<Program> program = Program::load(std::move(*compiled));
    if (!program)
      return program.takeError();
    programs->try_emplace(text, std::move(*program));
  }
  return programs->at(text);
}

Expected<Tensor> mlir::fmt::bindOnDevice(const Port &argument,
                                         const Tensor &data,
                                         const cuda::Stream &stream) {
  DType from = getSignless(data.getDType()), to = getSignless(argument.dtype);
  StringRef widening =
      findWidening(getInfo(data.getDType()), getInfo(argument.dtype));
  bool isSame = data.getDType() == argument.dtype || from == argument.dtype;
  if (!argument.accepts(data.getShape()) || (!isSame && widening.empty()))
    return createStringError("argument '" + argument.name + "' expects " +
                             argument.spellType() + ", but the call holds " +
                             data.spellType());
  if (isSame)
    return isAddrAligned(Align(cuda::kAlignment), data.getBytes().data())
               ? data
               : copy(data, stream, &cuda::Stream::copy);

  Expected<const Program &> program = getWidening(from, to, widening);
  if (!program)
    return program.takeError();
  Expected<StartedRun> started =
      program->start(data.bitcast(from).flatten(), {}, {stream});
  if (!started)
    return started.takeError();
  return started->results.front().tensor.reshape(data.getShape());
}

//===- BlockFormat.cpp - Constraints on block formats ---------------------===//

#include "fmt-mlir/Format/BlockFormat.h"
#include "fmt-mlir/Format/StepGraph.h"
#include <cmath>

using namespace llvm;
using namespace mlir::fmt;

static Error violates(unsigned constraint, const Twine &message) {
  return createStringError(message + " (constraint B" + Twine(constraint) +
                           ")");
}

static Error verifyShape(const BlockFormat &format) {
  constexpr unsigned kMaxBlock = 1U << 20, kMaxHadamard = 256;
  bool hasSize = format.block != BlockFormat::kWholeTensor &&
                 format.block != BlockFormat::kWholeRow;
  if ((hasSize && format.block > kMaxBlock) || format.rows > kMaxBlock)
    return violates(3, "block can be at most " + Twine(kMaxBlock) +
                           ", 'row' or 'tensor'");
  if (format.flatten && (!hasSize || format.rows != 1))
    return violates(5, "flatten needs a block that is one number");
  if (format.subBlock && (!hasSize || format.block % format.subBlock != 0))
    return violates(5, "sub_block must divide the block's size");
  size_t signs = format.hadamard.size();
  if (format.hadamard.find_first_not_of("+-") != std::string::npos ||
      (signs && (signs < 2 || signs > kMaxHadamard || !isPowerOf2_64(signs))))
    return violates(6, "hadamard must be 2, 4, 8 or up to " +
                           Twine(kMaxHadamard) + " signs, such as \"++-+\"");
  if (format.hadamardFormat && !signs)
    return violates(6, "hadamard_format needs hadamard");
  return Error::success();
}

static Error verifySteps(const BlockFormat &format) {
  constexpr unsigned kMaxHistory = 1U << 20;
  if (!format.steps.empty() && format.history > kMaxHistory)
    return violates(7, "history can be at most " + Twine(kMaxHistory));
  if (!format.steps.empty())
    return StepGraph::get(format).takeError();
  if (format.subBlock || format.history)
    return violates(7, "sub_block and history are for steps to use, and there "
                       "are none");
  if (!format.element.spec.hasZero())
    return violates(2, "the element needs a zero, for a block of zeros to "
                       "stay zero");
  if (format.tensorScale && (format.scaleRule != ScaleRule::Ratio ||
                             format.block == BlockFormat::kWholeTensor))
    return violates(4, "tensor_scale needs scale_rule=ratio and a block size; "
                       "set tensor_scale=none to do without it");
  return Error::success();
}

Error BlockFormat::verify() const {
  for (const Format *part :
       {&element, &scale, tensorScale ? &*tensorScale : &scale,
        hadamardFormat ? &*hadamardFormat : &scale}) {
    if (Error error = mlir::fmt::verify(*part))
      return error;
    if (part != &element && part->spec.isStochastic())
      return violates(1, "a scale cannot round stochastically; only elements "
                         "can");
  }
  if (Error error = verifyShape(*this))
    return error;
  return verifySteps(*this);
}

SmallVector<BlockParameter>
mlir::fmt::getParameters(const BlockFormat &format) {
  SmallVector<BlockParameter> all = getEnumerators<BlockParameter>();
  llvm::erase_if(all, [&](BlockParameter parameter) {
    if (parameter == BlockParameter::ScaleRule)
      return !format.steps.empty();
    return parameter > BlockParameter::TensorScale &&
           getParameterJSON(format, parameter) ==
               getParameterJSON(BlockFormat(), parameter);
  });
  return all;
}

void mlir::fmt::recordAmax(MutableArrayRef<float> history, float amax) {
  MutableArrayRef<float> records = history.drop_front();
  if (amax == 0)
    return;
  std::shift_right(records.begin(), records.end(), 1);
  records.front() = amax;
  float largest = 0;
  for (float record : records)
    largest = std::fmax(largest, record);
  if (largest != 0 && std::isfinite(largest))
    history.front() = largest;
}

Error mlir::fmt::verify(const AnyFormat &format) {
  const auto *block = std::get_if<BlockFormat>(&format);
  if (Error error =
          block ? block->verify() : std::get<Format>(format).spec.verify())
    return createStringError("format '" + getName(format) +
                             "': " + toString(std::move(error)));
  return Error::success();
}

//===- Rounder.cpp - Rounding values with compiled kernels ----------------===//

#include "fmt-mlir/Driver/Rounder.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

using namespace mlir;
using namespace mlir::fmt;
using llvm::Expected;

using BodyBuilder = function_ref<SmallVector<Value>(
    ImplicitLocOpBuilder &builder, Value values, FormatAttr format)>;

static Type getVectorOf(Type element) {
  return RankedTensorType::get({ShapedType::kDynamic}, element);
}

/// Compiles a function of one vector, which returns what `buildBody` gives.
static Expected<Program> compileKernel(const Format &format, DType input,
                                       const CompileOptions &options,
                                       BodyBuilder buildBody) {
  if (llvm::Error error = format.spec.verify())
    return error;
  Expected<Model> model = Model::build(format.name, [&](ModuleOp module) {
    MLIRContext *context = module.getContext();
    context->loadDialect<FmtDialect, func::FuncDialect>();
    auto builder =
        ImplicitLocOpBuilder::atBlockEnd(module.getLoc(), module.getBody());
    Type inputType = getVectorOf(parseType(getInfo(input).name, context));
    auto function = func::FuncOp::create(
        builder, "main", builder.getFunctionType(inputType, {}));
    builder.setInsertionPointToStart(function.addEntryBlock());
    BlockArgument values = function.getArgument(0);
    values.setLoc(NameLoc::get(builder.getStringAttr("values")));
    auto results = func::ReturnOp::create(
        builder, buildBody(builder, values, FormatAttr::get(context, format)));
    function.setType(
        builder.getFunctionType(inputType, results.getOperandTypes()));
  });
  if (!model)
    return model.takeError();
  Expected<Model> counted = model->emulate(Policy());
  if (!counted)
    return counted.takeError();
  return Program::compile(*counted, options);
}

Expected<Rounder> Rounder::compile(const Format &format, DType input,
                                   const RounderOptions &options) {
  if (input == DType::Opaque8 || getInfo(input).isUnsigned())
    return llvm::createStringError(
        "cannot round values of type " + getInfo(input).name +
        "; convert them to a float or a signed integer type");
  Expected<Program> program = compileKernel(
      format, input, options,
      [&](ImplicitLocOpBuilder &builder, Value values, FormatAttr attr) {
        Type carrier = attr.getCarrierType();
        if (input != DType::F32 && !options.givesCarrier)
          carrier = builder.getF64Type();
        Value rounded = QuantizeOp::create(builder, values, attr);
        SmallVector<Value> results = {
            DequantizeOp::create(builder, getVectorOf(carrier), rounded)};
        if (options.codes)
          results.push_back(BitcastOp::create(
              builder, getVectorOf(builder.getI64Type()), rounded));
        return results;
      });
  if (!program)
    return program.takeError();
  return Rounder(std::move(*program));
}

Expected<Tensor> mlir::fmt::decodeCodes(const Format &format,
                                        ArrayRef<uint64_t> codes,
                                        const CompileOptions &options) {
  Expected<Program> program = compileKernel(
      format, DType::I64, options,
      [](ImplicitLocOpBuilder &builder, Value values, FormatAttr attr) {
        Type type = FmtFloatType::get(attr);
        Value decoded = BitcastOp::create(builder, getVectorOf(type), values);
        return SmallVector<Value>{DequantizeOp::create(
            builder, getVectorOf(builder.getF64Type()), decoded)};
      });
  if (!program)
    return program.takeError();
  Expected<RunResult> run = program->run(Tensor::view(DType::I64, codes));
  if (!run)
    return run.takeError();
  return run->results.front().tensor;
}

Expected<RoundedValues> Rounder::round(const Tensor &values,
                                       const RunOptions &options) const {
  Expected<RunResult> run = program.run(values.flatten(), options);
  if (!run)
    return run.takeError();
  RoundedValues rounded{
      run->results[0].tensor.reshape(values.getShape()), {}, {}};
  if (run->results.size() > 1)
    rounded.codes = run->results[1].tensor.reshape(values.getShape());
  if (run->counts)
    rounded.counts = std::move(run->counts->front());
  return rounded;
}

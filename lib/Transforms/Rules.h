//===- Rules.h - What a policy asks of each op ------------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_TRANSFORMS_RULES_H
#define FMT_MLIR_LIB_TRANSFORMS_RULES_H

#include "ModelOps.h"

namespace mlir::fmt {

/// Lists the model's ops, each with its rule and with what that rounds there.
FailureOr<std::vector<ModelOp>> chooseRules(ModuleOp module,
                                            const Policy &policy);

/// Whether `format`, which may be null, is a block format.
bool isBlock(const AnyFormat *format);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_TRANSFORMS_RULES_H

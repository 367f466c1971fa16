//===- Dialects.td - The dialects that passes emit ---------*- tablegen -*-===//

#ifndef FMT_MLIR_DIALECT_DIALECTS_TD
#define FMT_MLIR_DIALECT_DIALECTS_TD

// Upstream's helpers choose among these by themselves, so a pass that calls one
// depends on them all.
defvar Fmt_StructuredDialects = [
  "::mlir::affine::AffineDialect",
  "::mlir::arith::ArithDialect",
  "::mlir::bufferization::BufferizationDialect",
  "::mlir::cf::ControlFlowDialect",
  "::mlir::fmt::FmtDialect",
  "::mlir::func::FuncDialect",
  "::mlir::linalg::LinalgDialect",
  "::mlir::math::MathDialect",
  "::mlir::memref::MemRefDialect",
  "::mlir::scf::SCFDialect",
  "::mlir::tensor::TensorDialect",
  "::mlir::vector::VectorDialect",
];

#endif // FMT_MLIR_DIALECT_DIALECTS_TD

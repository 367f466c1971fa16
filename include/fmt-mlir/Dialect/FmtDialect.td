//===- FmtDialect.td - The fmt dialect ---------------------*- tablegen -*-===//

#ifndef FMT_MLIR_DIALECT_FMTDIALECT_TD
#define FMT_MLIR_DIALECT_FMTDIALECT_TD

include "mlir/IR/DialectBase.td"

def Fmt_Dialect : Dialect {
  let name = "fmt";
  let cppNamespace = "::mlir::fmt";
  let summary = "Values in float formats that users declare";
  let description = [{
    `!fmt.float` is an element type that carries a format, with the provenance
    of each parameter. A few ops round into it, each exactly once. An op with a
    `site` also counts what its rounding did, which is a side effect: no
    rewrite removes, merges or hoists it.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let extraClassDeclaration = [{
  private:
    void registerAttributes();
    void registerTypes();

  public:
  }];
}

#endif // FMT_MLIR_DIALECT_FMTDIALECT_TD

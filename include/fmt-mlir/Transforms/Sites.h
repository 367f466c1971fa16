//===- Sites.h - The table that fmt-instrument writes -----------*- C++ -*-===//

#ifndef FMT_MLIR_TRANSFORMS_SITES_H
#define FMT_MLIR_TRANSFORMS_SITES_H

#include "fmt-mlir/Dialect/Marks.h"
#include "fmt-mlir/Format/Format.h"
#include "fmt-mlir/Format/SiteInfo.h"
#include "mlir/IR/BuiltinOps.h"
#include <map>
#include <string>
#include <vector>

namespace mlir::fmt {

/// Each setting is an array of its name, value, provenance and source.
ArrayAttr writeSettings(MLIRContext *context, ArrayRef<Setting> settings);
std::vector<Setting> readSettings(Attribute attr);

struct SiteTable {
  /// A site's number is its index.
  std::vector<SiteInfo> sites;
  /// By name. A second format with the same name is `name#2`, and so on.
  std::map<std::string, Format> formats;
};

/// Reads the table, which is empty before fmt-instrument and stays readable
/// after lowering. Emits an error if it is malformed.
FailureOr<SiteTable> readSiteTable(ModuleOp module);

void writeSiteTable(ModuleOp module, const SiteTable &table);

} // namespace mlir::fmt

#endif // FMT_MLIR_TRANSFORMS_SITES_H

//===- Sites.cpp - The table that fmt-instrument writes -------------------===//

#include "fmt-mlir/Transforms/Sites.h"

#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "mlir/IR/Builders.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::fmt;

static constexpr std::pair<StringLiteral, std::string SiteInfo::*> kFields[] = {
    {"name", &SiteInfo::name},     {"location", &SiteInfo::location},
    {"op", &SiteInfo::op},         {"role", &SiteInfo::role},
    {"format", &SiteInfo::format}, {"tensor", &SiteInfo::tensor}};

ArrayAttr fmt::writeSettings(MLIRContext *context, ArrayRef<Setting> settings) {
  Builder builder(context);
  SmallVector<Attribute> entries;
  for (const auto &[name, value, origin] : settings)
    entries.push_back(builder.getStrArrayAttr(
        {name, value, toKeyword(origin.provenance), origin.source}));
  return builder.getArrayAttr(entries);
}

std::vector<Setting> fmt::readSettings(Attribute attr) {
  std::vector<Setting> settings;
  auto entries = dyn_cast_if_present<ArrayAttr>(attr);
  for (Attribute entry : entries ? entries.getValue() : ArrayRef<Attribute>()) {
    SmallVector<std::string> texts;
    entry.walkImmediateSubElements(
        [&](Attribute field) {
          if (auto text = dyn_cast<StringAttr>(field))
            texts.push_back(text.str());
        },
        [](Type) {});
    texts.resize(4);
    Provenance provenance =
        fromKeyword<Provenance>(texts[2]).value_or(Provenance::Unstated);
    settings.push_back({texts[0], texts[1], {provenance, texts[3]}});
  }
  return settings;
}

FailureOr<SiteTable> fmt::readSiteTable(ModuleOp module) {
  SiteTable table;
  if (!mark::Sites::isOn(module))
    return table;
  auto malformed = [&](const Twine &cause) -> LogicalResult {
    return emitError(module.getLoc())
           << "the table of sites is malformed: " << cause
           << "; run --fmt-instrument to write it anew";
  };
  auto sites = mark::Sites::get(module);
  auto formats = mark::Formats::get(module);
  if (!sites || !formats)
    return malformed("expected an array '" + mark::Sites::kName +
                     "' and a dictionary '" + mark::Formats::kName + "'");

  for (NamedAttribute entry : formats) {
    StringRef name = entry.getName();
    auto text = dyn_cast<StringAttr>(entry.getValue());
    llvm::Expected<Format> format =
        parseFormatDocument(text ? text.getValue() : "", name);
    if (!format)
      return malformed(llvm::toString(format.takeError()));
    table.formats.emplace(name, std::move(*format));
  }
  for (auto [id, entry] : llvm::enumerate(sites)) {
    SiteInfo &site = table.sites.emplace_back();
    if (auto fields = dyn_cast<DictionaryAttr>(entry)) {
      for (auto [key, field] : kFields)
        if (auto text = fields.getAs<StringAttr>(key))
          site.*field = text.str();
      site.accumulator = readSettings(fields.get("accumulator"));
    }
    if (!table.formats.contains(site.format))
      return malformed("site " + Twine(id) + " has no listed format");
  }
  return table;
}

void fmt::writeSiteTable(ModuleOp module, const SiteTable &table) {
  Builder builder(module);
  SmallVector<Attribute> sites;
  for (auto [id, site] : llvm::enumerate(table.sites)) {
    NamedAttrList fields;
    fields.append("id", builder.getI64IntegerAttr(static_cast<int64_t>(id)));
    for (auto [key, field] : kFields)
      if (!(site.*field).empty())
        fields.append(key, builder.getStringAttr(site.*field));
    if (!site.accumulator.empty())
      fields.append("accumulator",
                    writeSettings(module.getContext(), site.accumulator));
    sites.push_back(builder.getDictionaryAttr(fields));
  }
  NamedAttrList formats;
  for (const auto &[name, format] : table.formats)
    formats.append(name,
                   builder.getStringAttr(llvm::formatv("{0}", toJSON(format))));
  mark::Sites::set(module, builder.getArrayAttr(sites));
  mark::Formats::set(module, builder.getDictionaryAttr(formats));
}

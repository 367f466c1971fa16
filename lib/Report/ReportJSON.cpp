//===- ReportJSON.cpp - Reports as JSON -----------------------------------===//
//
// Users' scripts read these keys: add to them, but change none.
//
//===----------------------------------------------------------------------===//

#include "fmt-mlir/Report/Histogram.h"
#include "fmt-mlir/Report/Report.h"
#include "fmt-mlir/Report/Table.h"
#include "fmt-mlir/Report/Verdict.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace mlir::fmt;
using namespace llvm;

static constexpr int kReportVersion = 1;

json::Value mlir::fmt::toJSONNumber(double value) {
  return std::isfinite(value) ? json::Value(value) : spellNumber(value);
}

json::Value mlir::fmt::toJSON(const Counts &counts) {
  json::Object object;
  for (auto [name, count] : zip_equal(getKeywords(Count{}), counts))
    object[name] = count;
  return object;
}

json::Value mlir::fmt::toJSON(const GradedFormat &format) {
  json::Object parameters = getParametersJSON(format.format);
  json::Object object{{"grade", toKeyword(format.grade)},
                      {"basis", toJSONText(format.basis)},
                      {"parameters", std::move(parameters)}};
  StringRef notes = std::visit(
      [](const auto &any) { return StringRef(any.notes); }, format.format);
  if (!notes.empty())
    object["notes"] = toJSONText(notes);
  return object;
}

json::Object mlir::fmt::describeFormats(ArrayRef<GradedFormat> formats) {
  json::Object described;
  Grade worst = Grade::A;
  for (const GradedFormat &format : formats) {
    described[getName(format.format).str()] = toJSON(format);
    worst = std::max(worst, format.grade);
  }
  return json::Object{
      {"formats", std::move(described)},
      {"grade", formats.empty() ? json::Value(nullptr) : toKeyword(worst)}};
}

json::Value mlir::fmt::toJSON(ArrayRef<Setting> settings) {
  json::Object object;
  for (const Setting &setting : settings)
    object[setting.name] =
        json::Object{{"value", expectedToOptional(json::parse(setting.value))
                                   .value_or(toJSONText(setting.value))},
                     {"provenance", toKeyword(setting.origin.provenance)},
                     {"source", toJSONText(setting.origin.source)}};
  return object;
}

static void readSettings(const json::Object &object,
                         std::vector<Setting> &settings) {
  for (const json::Object::value_type *entry : json::sortedElements(object)) {
    const json::Object *fields = entry->second.getAsObject();
    const json::Value *value = fields ? fields->get("value") : nullptr;
    if (!value)
      continue;
    Setting &setting = settings.emplace_back();
    setting.name = entry->first.str();
    setting.value = value->getAsString() ? value->getAsString()->str()
                                         : formatv("{0}", *value).str();
    setting.origin = {
        fromKeyword<Provenance>(fields->getString("provenance").value_or(""))
            .value_or(Provenance::Unstated),
        fields->getString("source").value_or("").str()};
  }
}

json::Value mlir::fmt::toJSON(const SiteInfo &site) {
  json::Object object{{"name", toJSONText(site.name)},
                      {"location", toJSONText(site.location)},
                      {"op", toJSONText(site.op)},
                      {"role", toJSONText(site.role)},
                      {"format", toJSONText(site.format)}};
  if (!site.tensor.empty())
    object["tensor"] = toJSONText(site.tensor);
  if (site.countsAbsorbed)
    object["absorption"] = true;
  if (!site.accumulator.empty())
    object["accumulator"] = toJSON(ArrayRef(site.accumulator));
  return object;
}

bool mlir::fmt::fromJSON(const json::Value &value, SiteInfo &site,
                         json::Path path) {
  json::ObjectMapper mapper(value, path);
  if (const json::Object *settings =
          mapper ? value.getAsObject()->getObject("accumulator") : nullptr)
    readSettings(*settings, site.accumulator);
  return mapper && mapper.map("name", site.name) &&
         mapper.map("location", site.location) && mapper.map("op", site.op) &&
         mapper.map("role", site.role) && mapper.map("format", site.format) &&
         mapper.mapOptional("tensor", site.tensor) &&
         mapper.mapOptional("absorption", site.countsAbsorbed);
}

json::Value mlir::fmt::toJSON(const NonFiniteOrigin &origin) {
  return json::Object{{"kind", toKeyword(origin.kind)},
                      {"name", toJSONText(origin.name)},
                      {"location", toJSONText(origin.location)},
                      {"count", origin.count}};
}

bool mlir::fmt::fromJSON(const json::Value &value, NonFiniteOrigin &origin,
                         json::Path path) {
  json::ObjectMapper mapper(value, path);
  std::string kind;
  if (!mapper || !mapper.map("kind", kind))
    return false;
  if (errorToBool(parseKeyword<NonFiniteOrigin::Kind>("kind", kind)
                      .moveInto(origin.kind))) {
    path.report("expected overflow, infinity or nan");
    return false;
  }
  return mapper.map("name", origin.name) &&
         mapper.map("location", origin.location) &&
         mapper.map("count", origin.count);
}

static json::Value verdictToJSON(const Verdict &verdict) {
  return json::Object{
      {"status", toKeyword(verdict.status)},
      {"summary", verdict.summary},
      {"cause", verdict.cause.empty() ? nullptr : toJSONText(verdict.cause)},
      {"advice", json::Array(map_range(verdict.advice, toJSONText))}};
}

static json::Value countsToJSON(const Counts &counts,
                                std::optional<uint64_t> absorbed) {
  json::Value value = toJSON(counts);
  if (absorbed)
    (*value.getAsObject())["absorbed"] = *absorbed;
  return value;
}

static void addCounts(json::Object &object, const SiteCounts &counts,
                      const Format *format, bool hasAbsorbed) {
  object["counts"] =
      countsToJSON(counts.counts,
                   hasAbsorbed ? std::optional(counts.absorbed) : std::nullopt);
  if (counts.cutTerms)
    object["cut_terms"] = counts.cutTerms;
  ArrayRef<uint64_t> histogram = counts.histogram;
  if (histogram.empty())
    return;
  Exponents used = Exponents::get(histogram);
  object["histogram"] =
      json::Object{{"zero", histogram[HistogramLayout::kZeroBin]},
                   {"non_finite", histogram[HistogramLayout::kNonFiniteBin]},
                   {"min_exponent", used.first},
                   {"bins", json::Array(used.bins)}};
  if (format)
    object["predicted_lossless_biases"] =
        BiasRange::getLossless(histogram, format->spec);
}

static json::Value layersToJSON(const Report &report, bool hasAbsorbed) {
  json::Array layers;
  for (const Layer &layer : getLayers(report)) {
    json::Object object{{"name", toJSONText(layer.name)},
                        {"format", toJSONText(layer.format->name)},
                        {"sites", layer.numSites}};
    addCounts(object, layer.counts, layer.format, hasAbsorbed);
    layers.push_back(std::move(object));
  }
  return layers;
}

static json::Value siteToJSON(const Report &report, size_t index,
                              bool hasAbsorbed) {
  json::Value value = toJSON(report.sites[index]);
  json::Object &site = *value.getAsObject();
  site["id"] = index;
  site["counts"] = nullptr;
  if (report.counts)
    addCounts(site, (*report.counts)[index],
              report.findFormat(report.sites[index]), hasAbsorbed);
  return value;
}

json::Value mlir::fmt::toJSON(const Report &report) {
  json::Object formats;
  for (const GradedFormat &format : report.formats)
    formats[getName(format.format).str()] = toJSON(format);
  std::optional<uint64_t> absorbed = report.countAbsorbed();
  json::Array sites, warnings;
  for (size_t index = 0; index < report.sites.size(); ++index)
    sites.push_back(siteToJSON(report, index, absorbed.has_value()));
  for (const std::string &warning : report.warnings)
    warnings.push_back(toJSONText(warning));

  std::optional<Grade> grade = report.getGrade();
  std::optional<double> error = report.getError();
  return json::Object{
      {"version", kReportVersion},
      {"model", toJSONText(report.model)},
      {"grade", grade ? json::Value(toKeyword(*grade)) : nullptr},
      {"formats", std::move(formats)},
      {"totals", report.counts
                     ? countsToJSON(sumCounts(*report.counts), absorbed)
                     : nullptr},
      {"sites", std::move(sites)},
      {"layers",
       report.counts ? layersToJSON(report, absorbed.has_value()) : nullptr},
      {"compare", report.accuracy},
      {"verdict", verdictToJSON(Verdict(report))},
      {"origins", report.getOrigins()},
      {"error", error ? toJSONNumber(*error) : nullptr},
      {"changed_integers", report.changedIntegers},
      {"non_finite_results", report.nonFiniteResults},
      {"warnings", std::move(warnings)},
      {"timing",
       json::Object{{"compile_s", report.timing.compileSeconds},
                    {"device", report.timing.device.empty()
                                   ? "cpu"
                                   : toJSONText(report.timing.device)},
                    {"run_s", report.timing.runSeconds}}}};
}

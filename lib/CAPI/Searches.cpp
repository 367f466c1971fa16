//===- Searches.cpp - The C interface of blame and tune -------------------===//

#include "Support.h"
#include "fmt-mlir/Comparison/Metric.h"
#include "fmt-mlir/Search/Search.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::capi;

struct FmtSearch {
  std::unique_ptr<Search> search;
};

static Expected<std::unique_ptr<Search>>
createSearch(const json::Value &request) {
  json::Path::Root root("request");
  json::ObjectMapper mapper(request, root);
  std::optional<std::vector<ChoicePoint>> points;
  std::optional<double> maxError, maxBits;
  std::string by;
  if (!mapper || !mapper.map("points", points) ||
      !mapper.map("max_error", maxError) || !mapper.map("max_bits", maxBits) ||
      !mapper.mapOptional("by", by))
    return root.getError();
  Expected<Policy> policy =
      readResolvedPolicy(getMemberText(request, "policy"));
  if (!policy)
    return policy.takeError();

  if (const json::Array *formats = request.getAsObject()->getArray("formats")) {
    TuneOptions options{{}, maxError, maxBits, std::move(*policy)};
    if (Error error = readFormats(*formats).moveInto(options.formats))
      return error;
    if (Error error = options.verify())
      return error;
    return points ? createTuneSearch(std::move(*points), std::move(options))
                  : nullptr;
  }
  Expected<Grouping> grouping = parseKeyword<Grouping>("by", by);
  if (!grouping)
    return grouping.takeError();
  return points ? createBlameSearch(std::move(*points),
                                    {*grouping, maxError, std::move(*policy)})
                : nullptr;
}

bool fmtSearchCreate(const char *request, FmtSearch **search,
                     FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &) -> Error {
    Expected<json::Value> value = json::parse(request);
    if (!value)
      return value.takeError();
    Expected<std::unique_ptr<Search>> created = createSearch(*value);
    if (created && *created)
      *search = new FmtSearch{std::move(*created)};
    return created.takeError();
  });
}

void fmtSearchDestroy(FmtSearch *search) { delete search; }

bool fmtSearchStep(FmtSearch *search, const double *errors, size_t count,
                   FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &os) {
    search->search->tell({errors, count});
    os << json::Value(search->search->ask());
    return Error::success();
  });
}

namespace mlir::fmt {
/// LLVM's JSON finds this by the namespace of its argument.
static bool fromJSON(const json::Value &value, SearchContext &context,
                     json::Path path) {
  json::ObjectMapper mapper(value, path);
  // JSON has no infinity.
  auto mapError = [&](StringLiteral key, std::optional<double> &error) {
    std::optional<std::string> text;
    return mapper.map(key, text) && (!text || to_float(*text, error.emplace()));
  };
  if (const json::Value *cure =
          mapper ? value.getAsObject()->get("cure") : nullptr) {
    json::ObjectMapper fields(*cure, path.field("cure"));
    Cure &read = context.cure.emplace();
    if (!fields || !fields.map("kept", read.numKept) ||
        !fields.map("policy_error", read.error) ||
        errorToBool(parsePolicy(getMemberText(*cure, "policy"), "")
                        .moveInto(read.policy)))
      return false;
  }
  return mapper && mapper.map("model", context.model) &&
         mapper.map("metric", context.metric) &&
         mapper.map("formats", context.formats) &&
         mapper.mapOptional("non_finite_reference",
                            context.nonFiniteReference) &&
         mapError("error", context.error) &&
         mapError("held_out_error", context.heldOutError);
}
} // namespace mlir::fmt

bool fmtSearchDescribe(const FmtSearch *search, const char *context,
                       FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &os) -> Error {
    auto known = json::parse<SearchContext>(context, "context");
    if (!known)
      return known.takeError();
    if (!search->search->hasResult()) {
      os << json::Value(nullptr);
      return Error::success();
    }
    SearchResult result = search->search->describe(*known);
    os << json::Value(json::Object{{"json", std::move(result.json)},
                                   {"text", toJSONText(result.text)},
                                   {"html", toJSONText(result.html)}});
    return Error::success();
  });
}

bool fmtMeasureError(const char *metric, const FmtTensor *actual,
                     const FmtTensor *reference, const size_t *numResults,
                     size_t numCalls, double *error, FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &) -> Error {
    Expected<Metric> chosen = parseKeyword<Metric>("metric", metric);
    if (!chosen)
      return chosen.takeError();
    ErrorSum sum(*chosen);
    for (size_t count : ArrayRef(numResults, numCalls)) {
      auto got = borrowAll({std::exchange(actual, actual + count), count});
      if (!got)
        return got.takeError();
      auto want =
          borrowAll({std::exchange(reference, reference + count), count});
      if (!want)
        return want.takeError();
      if (Error failure = sum.addCall(*got, *want))
        return failure;
    }
    *error = sum.get();
    return Error::success();
  });
}

//===- Infer.cpp - From a device's behaviour to a format file -------------===//

#include "FindingWriter.h"
#include "fmt-mlir/Format/Reference.h"
#include "fmt-mlir/Lab/Identify.h"
#include "fmt-mlir/Report/Progress.h"
#include "fmt-mlir/Support/OutputFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include <cmath>
#include <filesystem>

using namespace mlir::fmt;
using namespace mlir::fmt::lab;
using namespace llvm;

namespace {
/// What the search was given, in either form.
struct Clues {
  Known known;
  Recording recording;
  std::vector<CodePair> pairs;
  /// The origin of a parameter that the data decides.
  Origin decided;

  size_t size() const { return recording.inputs.size() + pairs.size(); }
};
} // namespace

/// A table rounds or cuts its numbers, so the last digit of `text` may be off.
static double getTolerance(StringRef text, double value) {
  constexpr double kMostRelative = 0.01;
  if (!std::isnormal(value) || text.contains_insensitive('x'))
    return 0;
  StringRef digits = text.take_front(text.find_insensitive('e')).ltrim(" +-0.");
  double unit = std::pow(10, std::floor(std::log10(std::abs(value))) + 1 -
                                 count_if(digits, isDigit));
  return std::min(unit, kMostRelative * std::abs(value));
}

static Expected<CodePair> parsePair(StringRef text, const FloatSpec &known) {
  auto [value, code] = text.split('=');
  if (code.empty())
    return createStringError("--pair " + text +
                             ": expected a value and its code, as in "
                             "6.0=0x5900");
  CodePair pair{};
  if (Error error = parseRoundedToOdd(value).moveInto(pair.value))
    return error;
  if (Error error = parseCode(code).moveInto(pair.code))
    return error;
  if (!isUIntN(known.getWidth(), pair.code))
    return createStringError("--pair " + text + ": the code does not fit the " +
                             Twine(known.getWidth()) + " bits of --known");
  pair.tolerance = getTolerance(value, pair.value);
  return pair;
}

static Expected<Clues> readClues(const InferOptions &request) {
  if (request.evidence.has_value() != request.pairs.empty())
    return createStringError("give either --probe and --observed, or --known "
                             "and at least one --pair");
  Clues clues;
  if (Error error = Known::parse(request.known).moveInto(clues.known))
    return error;
  if (request.evidence) {
    if (Error error =
            Recording::read(*request.evidence).moveInto(clues.recording))
      return error;
    if (clues.size() == 0)
      return createStringError("'" + request.evidence->probe +
                               "' is empty; write one with `fmt-lab probe`");
    StringRef file = sys::path::filename(request.evidence->observed);
    clues.decided = {Provenance::Measured,
                     "the outputs recorded in " + file.str()};
    return clues;
  }

  if (request.known.empty())
    return createStringError("a code means nothing without its widths; give "
                             "them as in --known e6m9");
  for (const std::string &text : request.pairs)
    if (Error error = parsePair(text, clues.known.spec)
                          .moveInto(clues.pairs.emplace_back()))
      return error;
  clues.decided = {Provenance::Inferred,
                   "from " + join(request.pairs, ", ") +
                       (request.source.empty() ? "" : " in " + request.source)};
  return clues;
}

/// The values that the formats which fit have for `parameter`.
static json::Array getCandidates(const Identification &found,
                                 Parameter parameter) {
  std::vector<json::Value> values = {getParameterJSON(found.spec, parameter)};
  for (const FloatSpec &spec : found.fits)
    if (json::Value value = getParameterJSON(spec, parameter);
        !is_contained(values, value))
      values.push_back(std::move(value));
  if (values.front().getAsInteger())
    llvm::sort(values, [](const json::Value &lhs, const json::Value &rhs) {
      return lhs.getAsInteger() < rhs.getAsInteger();
    });
  return json::Array(values);
}

static std::string spellCandidates(const json::Array &candidates) {
  constexpr size_t kMaxListed = 9;
  std::vector<std::string> texts;
  for (const json::Value &value : candidates)
    texts.push_back(value.getAsString() ? value.getAsString()->str()
                                        : formatv("{0}", value).str());
  if (texts.size() <= kMaxListed)
    return join(texts, ", ");
  return formatv("{0} values from {1} to {2}", texts.size(), texts.front(),
                 texts.back());
}

static Origin getOrigin(Parameter parameter, const InferOptions &request,
                        const Clues &clues, const Identification &found) {
  if (clues.known.has(parameter))
    return request.source.empty()
               ? Origin{Provenance::Unstated, "given with --known"}
               : Origin{Provenance::Documented, request.source};
  if (parameter == Parameter::RandomBits)
    return found.spec.isStochastic()
               ? Origin{Provenance::Assumed, "the data cannot show it"}
               : Origin();
  if (!found.contradictions.empty())
    return {Provenance::Assumed,
            "the nearest fit, which " +
                spellCount(found.contradictions.size()) + " of " +
                spellCount(clues.size(), "value") + " contradict"};
  json::Array candidates = getCandidates(found, parameter);
  if (candidates.size() == 1)
    return clues.decided;
  return {Provenance::Assumed,
          "the data allows " + spellCandidates(candidates)};
}

/// Writes YAML, or JSON if the name asks for it. Paths start at the file.
static Error writeFormatFile(StringRef path, Format format) {
  if (format.evidence) {
    for (std::string *file :
         {&format.evidence->probe, &format.evidence->observed}) {
      std::error_code code;
      std::filesystem::path folder = sys::path::parent_path(path).str();
      *file = std::filesystem::proximate(*file, folder.empty() ? "." : folder,
                                         code);
      if (code)
        return createFileError(path, code);
      if (!json::isUTF8(*file))
        return createStringError("a format file cannot name '" + *file +
                                 "', which is not UTF-8; rename it");
    }
  }
  json::Value document = toJSON(format);
  return writeText(path, [&](raw_ostream &os) {
    if (path.ends_with_insensitive(".json")) {
      os << formatv("{0:2}\n", document);
      return;
    }
    const json::Object &keys = *document.getAsObject();
    os << formatv("name: {0}\n", *keys.get("name"));
    for (const auto &[name, value, origin] : getSettings(format))
      os << formatv("{0}: {{value: {1}, {2}: {3}}\n", name, value,
                    toKeyword(origin.provenance), toJSONText(origin.source));
    if (format.evidence)
      os << formatv("evidence: {{probe: {0}, observed: {1}}\n",
                    toJSONText(format.evidence->probe),
                    toJSONText(format.evidence->observed));
  });
}

static void addContradictions(FindingWriter &finding, const Clues &clues,
                              const Identification &found) {
  constexpr size_t kMaxListed = 100, kMaxPrinted = 10;
  json::Array rows;
  Table table({{"index", kRight},
               {"input", kRight},
               {"observed", kRight},
               {"this format", kRight}});
  for (size_t index : ArrayRef(found.contradictions).take_front(kMaxListed)) {
    bool isPair = !clues.pairs.empty();
    double input =
        isPair ? clues.pairs[index].value : clues.recording.inputs[index];
    reference::Rounded own = reference::round(found.spec, input);
    std::string observed = isPair
                               ? spellCode(found.spec, clues.pairs[index].code)
                               : spellExactly(clues.recording.outputs[index]);
    std::string expected =
        isPair ? spellCode(found.spec, own.code) : spellExactly(own.value);
    if (rows.size() < kMaxPrinted)
      table.addRow(
          {std::to_string(index), spellExactly(input), observed, expected});
    rows.push_back(json::Object{{"index", index},
                                {"input", spellExactly(input)},
                                {"observed", observed},
                                {"nearest", expected}});
  }
  finding.json["contradicted"] = found.contradictions.size();
  finding.json["contradictions"] = std::move(rows);
  finding.failed = !found.contradictions.empty();
  if (!finding.failed)
    return;
  finding.os << "No format fits. The nearest is contradicted by "
             << spellCount(found.contradictions.size()) << " of "
             << spellCount(clues.size(), "value") << ", first by:\n";
  table.print(finding.os);
}

Expected<Finding> lab::infer(const InferOptions &request,
                             const KernelOptions &options) {
  Expected<Clues> clues = readClues(request);
  if (!clues)
    return clues.takeError();
  Progress progress;
  progress.show("Searching");
  Expected<Identification> found =
      request.evidence ? identify(clues->recording, clues->known)
                       : identify(clues->pairs, clues->known);
  if (!found)
    return found.takeError();

  Format format{
      getShortForm(found->spec), found->spec, {}, "", request.evidence};
  if (StringRef stem = sys::path::stem(request.output); !stem.empty())
    format.name = stem;
  format.name = toJSONText(format.name).getAsString().value();
  for (Parameter parameter : getParameters(format.spec)) {
    Origin origin = getOrigin(parameter, request, *clues, *found);
    origin.source = toJSONText(origin.source).getAsString().value();
    format.origins[parameter] = std::move(origin);
  }
  Expected<GradedFormat> graded = gradeFormat(format, options.compile.cpu);
  if (!graded)
    return graded.takeError();
  if (!found->contradictions.empty() && graded->grade != Grade::C)
    *graded = {format, Grade::C, "the data contradicts it"};
  // A file holds no pairs, so it would lose the grade that they give it.
  bool writes = !request.output.empty() &&
                (request.evidence || found->contradictions.empty());
  if (writes)
    if (Error error = writeFormatFile(request.output, format))
      return error;

  FindingWriter finding(*graded);
  json::Object parameters = getParametersJSON(format);
  for (Parameter parameter : getParameters(format.spec))
    (*parameters.getObject(toKeyword(parameter)))["candidates"] =
        getCandidates(*found, parameter);
  finding.json["parameters"] = std::move(parameters);
  finding.json["short_form"] = getShortForm(format.spec);
  finding.os << "In short: " << getShortForm(format.spec) << "\n";
  addContradictions(finding, *clues, *found);
  if (!request.output.empty())
    finding.os << (writes ? "Wrote " : "Did not write ")
               << makePrintable(request.output) << ".\n";
  return finding.take();
}

//===- SearchFlags.cpp - The subcommands blame and tune -------------------===//

#include "SearchFlags.h"
#include <csignal>

using namespace mlir::fmt;
using namespace llvm;
using lab::Finding;

static volatile std::sig_atomic_t wasInterrupted = 0;

/// From the first call on, one Ctrl-C only ends the search.
static bool isInterrupted() {
  [[maybe_unused]] static auto earlier = std::signal(SIGINT, [](int) {
    wasInterrupted = 1;
    std::signal(SIGINT, SIG_DFL);
  });
  return wasInterrupted;
}

static std::optional<double> getIfGiven(const cl::opt<double> &option) {
  return option.getNumOccurrences() ? std::optional(option.getValue())
                                    : std::nullopt;
}

std::vector<std::string> mlir::fmt::rejoinLists(ArrayRef<std::string> pieces) {
  std::vector<std::string> texts;
  for (const std::string &piece : pieces)
    if (!texts.empty() && count(texts.back(), '[') > count(texts.back(), ']'))
      texts.back() += "," + piece;
    else
      texts.push_back(piece);
  return texts;
}

std::vector<std::string> SearchFlags::getPaths() const {
  std::vector<std::string> paths{model};
  append_range(paths, batches);
  append_range(paths, heldOut);
  append_range(paths, formats);
  return paths;
}

Expected<Finding> SearchFlags::runBlame(const lab::SearchSetup &setup,
                                        Policy policy) const {
  if (!setup.output.empty() && !maxError.getNumOccurrences())
    return createStringError(
        "--output writes the policy that --max-error asks for; give that too");
  Expected<Grouping> grouping = parseKeyword<Grouping>("--by", by);
  if (!grouping)
    return grouping.takeError();
  return lab::blame(setup,
                    {*grouping, getIfGiven(maxError), std::move(policy)});
}

Expected<Finding> SearchFlags::runTune(const lab::SearchSetup &setup,
                                       Policy policy) const {
  TuneOptions options{
      {}, getIfGiven(maxError), getIfGiven(maxBits), std::move(policy)};
  for (const std::string &text : rejoinLists(formats))
    if (Error error =
            parseAnyFormat(text).moveInto(options.formats.emplace_back()))
      return error;
  Expected<Policy> selection = parsePolicy(
      "rules:\n- inputs: f32\n  match: " + match.getValue(), "--match");
  if (!selection)
    return selection.takeError();
  Rule &rule = selection->rules.front();
  if (rule.match.ops.empty())
    rule.match.ops = {OpClass::Contraction};
  options.policy.rules.insert(options.policy.rules.begin(), rule);
  return lab::tune(setup, options);
}

Expected<Finding> SearchFlags::run(const ModelFlags &flags,
                                   const std::string &output,
                                   const std::string &html) const {
  if (flags.histogram || flags.absorption)
    return createStringError(
        "a search counts nothing; leave out --histogram and --absorption");
  Expected<Metric> chosen = parseKeyword<Metric>("--metric", metric);
  if (!chosen)
    return chosen.takeError();
  Expected<Policy> policy = flags.readPolicyFile();
  if (!policy)
    return policy.takeError();
  Expected<Model> read = Model::readFile(model, flags.entry);
  if (!read)
    return read.takeError();

  auto bind = [&flags](std::vector<std::string> paths) {
    return [&flags, paths = std::move(paths)](const Signature &signature) {
      return flags.readInputs(signature, paths);
    };
  };
  lab::SearchSetup setup{
      .model = std::move(*read),
      .complete =
          [&](Policy given) { return flags.complete(std::move(given)); },
      .batches = {bind(ArrayRef<std::string>(flags.inputs))},
      .heldOut = {},
      .metric = *chosen,
      .options = {flags.getCompileOptions(), flags.getRunOptions()},
      .isInterrupted = isInterrupted,
      .output = output,
      .html = html};
  for (const std::string &path : batches)
    setup.batches.emplace_back(bind({path}));
  for (const std::string &path : heldOut)
    setup.heldOut.emplace_back(bind({path}));
  return *both.front() ? runBlame(setup, std::move(*policy))
                       : runTune(setup, std::move(*policy));
}

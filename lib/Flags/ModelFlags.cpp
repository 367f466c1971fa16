//===- ModelFlags.cpp - The flags that describe a model's run -------------===//

#include "fmt-mlir/Flags/ModelFlags.h"

using namespace mlir::fmt;
using namespace llvm;

Error mlir::fmt::checkGivenOnce(const cl::Option &option) {
  if (option.getNumOccurrences() <= 1)
    return Error::success();
  return createStringError("--" + option.ArgStr +
                           " was given more than once, but takes one value");
}

bool DeviceParser::parse(cl::Option &option, StringRef, StringRef text,
                         std::string &name) {
  name = text;
  Error error = cuda::parseDevice(text).takeError();
  return error && option.error(toString(std::move(error)));
}

ModelFlags::ModelFlags(cl::OptionCategory &category,
                       ArrayRef<cl::SubCommand *> commands,
                       ArrayRef<cl::SubCommand *> kernelCommands)
    : inputs("input", cl::value_desc("file"), Placement{category, commands},
             cl::desc("Tensors for the arguments; repeatable. .safetensors and "
                      ".npz bind by name,\nand each .npy takes the next "
                      "unbound argument")),
      roundInputs("round-inputs", Placement{category, commands},
                  cl::desc("Round input data that its argument's type does "
                           "not hold exactly")),
      entry("entry", cl::value_desc("name"), Placement{category, commands},
            cl::desc("The function to run (default: main, or the only public "
                     "function)")),
      format("format", cl::value_desc("format"), Placement{category, commands},
             cl::desc("Round every op's inputs and results to a format: f16, "
                      "e6m9b31, a YAML file, ...")),
      everyStep("every-step", Placement{category, commands},
                cl::desc("Also compute and accumulate in the --format")),
      proxies("proxy", cl::value_desc("type=format"),
              Placement{category, commands},
              cl::desc("Make a builtin float type stand for a format; "
                       "repeatable")),
      policy("policy", cl::value_desc("file"), Placement{category, commands},
             cl::desc("Choose each op's formats by the rules of a YAML file")),
      recipe("recipe", cl::value_desc("name"), Placement{category, commands},
             cl::desc("Quantise linear layers as a vendor does; `fmt-lab "
                      "recipe` lists the names")),
      granularity(
          "granularity", cl::value_desc("op|primitive"),
          Placement{category, commands},
          cl::desc("In a model from PyTorch, round once for each of its "
                   "ops (default), or each primitive")),
      histogram("histogram", Placement{category, commands},
                cl::desc("Also count the exponents that arrive at each site")),
      absorption("absorption", Placement{category, commands},
                 cl::desc("Also count the sums that lose one of their terms")),
      noCounters("no-counters", Placement{category, commands},
                 cl::desc("Round without counting")),
      cpu("cpu", cl::value_desc("name"), cl::init("host"),
          Placement{category, kernelCommands},
          cl::desc("LLVM's name of the CPU to compile for, such as x86-64-v3 "
                   "(default: host)")),
      threads("threads", cl::value_desc("n"),
              Placement{category, kernelCommands},
              cl::desc("The most threads to use (default: one for each core)")),
      seed("seed", cl::value_desc("n"), Placement{category, kernelCommands},
           cl::desc("The seed of stochastic rounding (default: 0)")),
      device("device", cl::value_desc("cpu|cuda|cuda:n"), cl::init("cpu"),
             Placement{category, kernelCommands},
             cl::desc("Run on the CPU (default), or on one of NVIDIA's GPUs")) {
}

Expected<Policy> ModelFlags::readPolicyFile() const {
  if (Error error = joinErrors(checkGivenOnce(format), checkGivenOnce(policy)))
    return error;
  return policy.getNumOccurrences() ? loadPolicy(policy) : Policy();
}

Expected<Policy> ModelFlags::getPolicy(StringRef subject) const {
  Expected<Policy> read = readPolicyFile();
  return read ? complete(std::move(*read), subject) : read.takeError();
}

Expected<Policy> ModelFlags::complete(Policy given, StringRef subject) const {
  bool hasFormat = format.getNumOccurrences(),
       hasPolicy = policy.getNumOccurrences() || recipe.getNumOccurrences();
  bool takesSubject =
      !subject.empty() && !hasFormat && !hasPolicy && proxies.empty();
  if (everyStep && !hasFormat && !takesSubject)
    return createStringError("--every-step needs --format");
  if ((histogram || absorption) && noCounters)
    return createStringError("--" +
                             (histogram ? histogram : absorption).ArgStr +
                             " and --no-counters exclude each other");

  Policy result = std::move(given);
  if (Error error = checkGivenOnce(recipe))
    return error;
  if (recipe.getNumOccurrences())
    if (Error error = result.addRecipe(recipe))
      return error;
  if (hasFormat || takesSubject) {
    Expected<AnyFormat> parsed =
        parseAnyFormat(hasFormat ? StringRef(format) : subject);
    if (!parsed)
      return parsed.takeError();
    result.addFormat(*parsed, everyStep);
  }
  if (granularity.getNumOccurrences())
    if (Error error = parseKeyword<Granularity>("granularity", granularity)
                          .moveInto(result.granularity))
      return error;
  for (const std::string &text : proxies) {
    Expected<Proxy> proxy =
        parseProxy(subject.empty() || is_contained(text, '=')
                       ? text
                       : text + "=" + subject.str());
    if (!proxy)
      return proxy.takeError();
    if (is_contained(map_range(result.proxies, std::mem_fn(&Proxy::type)),
                     proxy->type))
      return createStringError("--proxy " + text + ": " + proxy->type +
                               " already stands for a format");
    result.proxies.push_back(std::move(*proxy));
  }
  return result;
}

CompileOptions ModelFlags::getCompileOptions() const {
  return {.cpu = cpu,
          .counters = !noCounters,
          .histogram = histogram,
          .threads = threads,
          .gpu = cantFail(cuda::parseDevice(device)),
          .absorption = absorption};
}

RunOptions ModelFlags::getRunOptions() const {
  return {.seed = seed, .threads = threads};
}

std::vector<std::string> ModelFlags::getPaths() const {
  std::vector<std::string> paths{format, policy};
  append_range(paths, inputs);
  for (StringRef proxy : proxies)
    paths.push_back(proxy.split('=').second.str());
  return paths;
}

Expected<std::vector<Tensor>>
ModelFlags::readInputs(const Signature &signature,
                       ArrayRef<std::string> paths) const {
  std::vector<TensorFile> files;
  for (const std::string &path : paths)
    if (Error error = TensorFile::open(path).moveInto(files.emplace_back()))
      return error;
  return bindFiles(signature.arguments, files,
                   {roundInputs, "pass --round-inputs to round it"});
}

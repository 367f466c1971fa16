//===- Launcher.cpp - Many launches for the price of one ------------------===//

#include "Launcher.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::cuda;

static SmallVector<void *, 16> getAddresses(Launch &launch) {
  return to_vector_of<void *, 16>(make_pointer_range(launch.parameters));
}

static KernelNode describe(const Launch &launch,
                           MutableArrayRef<void *> addresses) {
  return {launch.function,        {launch.blocks, 1, 1},
          {launch.threads, 1, 1}, 0,
          addresses.data(),       nullptr};
}

Error Launcher::launchEach(std::vector<Launch> &launches, Handle stream) const {
  for (Launch &launch : launches)
    if (Error error =
            device.call("launch a kernel", &Driver::launch, launch.function,
                        launch.blocks, 1, 1, launch.threads, 1, 1, 0, stream,
                        getAddresses(launch).data(), nullptr))
      return error;
  return Error::success();
}

/// Each kernel waits for the one before, as they take turns in one arena.
Error Launcher::build(Graph &graph, std::vector<Launch> &launches) const {
  auto own = [this](Handle handle, Status (*Driver::*destroy)(Handle)) {
    return std::shared_ptr<void>(handle,
                                 [&device = device, destroy](Handle handle) {
                                   device.tryCall(destroy, handle);
                                 });
  };
  Handle handle = nullptr;
  if (Error error =
          device.call("create a graph", &Driver::createGraph, &handle, 0))
    return error;
  graph.graph = own(handle, &Driver::destroyGraph);
  graph.nodes.assign(launches.size(), nullptr);
  for (auto [number, launch] : enumerate(launches)) {
    SmallVector<void *, 16> addresses = getAddresses(launch);
    KernelNode node = describe(launch, addresses);
    if (Error error = device.call("create a graph", &Driver::addKernel,
                                  &graph.nodes[number], graph.graph.get(),
                                  number ? &graph.nodes[number - 1] : nullptr,
                                  number ? 1 : 0, &node))
      return error;
  }
  if (Error error = device.call("create a graph", &Driver::instantiate, &handle,
                                graph.graph.get(), 0))
    return error;
  graph.instance = own(handle, &Driver::destroyInstance);
  graph.launches = std::move(launches);
  return Error::success();
}

/// This does not reach the replays that a stream has already.
Error Launcher::update(Graph &graph, std::vector<Launch> &launches) const {
  for (auto [handle, before, now] :
       zip_equal(graph.nodes, graph.launches, launches)) {
    if (before == now)
      continue;
    SmallVector<void *, 16> addresses = getAddresses(now);
    KernelNode node = describe(now, addresses);
    if (Error error = device.call("update a graph", &Driver::updateKernel,
                                  graph.instance.get(), handle, &node))
      return error;
    before = std::move(now);
  }
  return Error::success();
}

Error Launcher::launch(std::vector<Launch> launches, Handle stream) {
  constexpr size_t kMinLaunches = 4, kMaxGraphs = 64;
  if (launches.size() < kMinLaunches)
    return launchEach(launches, stream);
  std::vector<Handle> functions;
  append_range(functions, map_range(launches, std::mem_fn(&Launch::function)));

  std::scoped_lock lock(mutex);
  if (graphs.size() > kMaxGraphs)
    graphs.clear();
  auto [found, isNew] = graphs.try_emplace(std::move(functions));
  if (isNew)
    return launchEach(launches, stream);
  Graph &graph = found->second;
  if (Error error =
          graph.instance ? update(graph, launches) : build(graph, launches))
    return error;
  return device.call("launch a graph", &Driver::launchGraph,
                     graph.instance.get(), stream);
}

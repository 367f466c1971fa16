//===- Graphs.cpp - Launches, alone and in graphs -------------------------===//

#include "Driver.h"
#include <climits>
#include <cstring>
#include <list>

using namespace stand_in;

namespace {
struct Launch {
  /// Copies the parameters, as the driver does.
  explicit Launch(const CUDA_KERNEL_NODE_PARAMS_v1 &node)
      : function(node.func), blocks(node.gridDimX), threads(node.blockDimX),
        parameters(function->kernel->parameterBytes) {
    const Kernel &kernel = *function->kernel;
    require(function->context == getContext(), CUDA_ERROR_INVALID_HANDLE);
    require(blocks > 0 && blocks <= INT_MAX && threads > 0 &&
            threads <= kernel.maxThreads && threads % kLanes == 0 &&
            node.sharedMemBytes == 0 && !node.extra &&
            node.gridDimY * node.gridDimZ * node.blockDimY * node.blockDimZ ==
                1);
    void **source = node.kernelParams;
    for (auto [offset, bytes] : kernel.parameters)
      std::memcpy(&parameters[offset], *source++, bytes);
  }

  void enqueue(CUstream stream) const {
    getStream(stream).work.emplace_back(
        [self = *this, kernel = function->kernel]() mutable {
          trace("run " + kernel->name + " " +
                std::to_string(self.blocks * self.threads));
          launch(*kernel, self.blocks, self.threads, self.parameters);
        });
  }

  CUfunction function;
  unsigned blocks, threads;
  std::vector<char> parameters;
};
} // namespace

struct CUgraphNode_st {
  size_t number;
};

/// Only a chain, in which each kernel waits for the one before.
struct CUgraph_st {
  std::list<CUgraphNode_st> nodes;
  std::vector<Launch> launches;
};

struct CUgraphExec_st {
  std::vector<Launch> launches;
};

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY,
                        unsigned gridZ, unsigned blockX, unsigned blockY,
                        unsigned blockZ, unsigned sharedBytes, CUstream stream,
                        void **parameters, void **extra) {
  return respond(__func__, [&] {
    Launch({function, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes,
            parameters, extra})
        .enqueue(stream);
  });
}

CUresult cuGraphCreate(CUgraph *graph, unsigned) {
  return respond(__func__, [&] { *graph = new CUgraph_st; });
}

CUresult cuGraphDestroy(CUgraph graph) {
  return respond(__func__, [&] { delete graph; });
}

// The header means later versions by these names.
#undef cuGraphAddKernelNode
#undef cuGraphExecKernelNodeSetParams

extern "C" CUresult
cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph,
                     const CUgraphNode *before, size_t count,
                     const CUDA_KERNEL_NODE_PARAMS_v1 *parameters) {
  return respond(__func__, [&] {
    require(graph->nodes.empty()
                ? count == 0
                : count == 1 && *before == &graph->nodes.back());
    graph->launches.emplace_back(*parameters);
    *node = &graph->nodes.emplace_back(CUgraphNode_st{graph->nodes.size()});
  });
}

extern "C" CUresult
cuGraphExecKernelNodeSetParams(CUgraphExec instance, CUgraphNode node,
                               const CUDA_KERNEL_NODE_PARAMS_v1 *parameters) {
  return respond(__func__, [&] {
    instance->launches.at(node->number) = Launch(*parameters);
  });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *instance, CUgraph graph,
                                     unsigned long long) {
  return respond(__func__,
                 [&] { *instance = new CUgraphExec_st{graph->launches}; });
}

CUresult cuGraphExecDestroy(CUgraphExec instance) {
  return respond(__func__, [&] { delete instance; });
}

CUresult cuGraphLaunch(CUgraphExec instance, CUstream stream) {
  return respond(__func__, [&] {
    for (const Launch &launch : instance->launches)
      launch.enqueue(stream);
  });
}

//===- Layout.h - What kernels and their runtime agree on -------*- C++ -*-===//

#ifndef FMT_MLIR_CUDA_LAYOUT_H
#define FMT_MLIR_CUDA_LAYOUT_H

#include <cstdint>

namespace mlir::fmt::cuda {

/// Each buffer that a kernel gets starts at a multiple of this, or is a view of
/// one that does.
inline constexpr int64_t kAlignment = 16;

/// A call's state is an array of uint64_t on the GPU, which starts as zeros.
/// Here it holds the number of the first assertion that failed.
inline constexpr int64_t kFailureSlot = 0;
/// Here the counters start, as in a FmtCall. The histograms follow them.
inline constexpr int64_t kCountersSlot = 1;

} // namespace mlir::fmt::cuda

#endif // FMT_MLIR_CUDA_LAYOUT_H

#include "search/trial.h"

#include "fit/fit.h"
#include "pipeline/size.h"
#include "support/error.h"

namespace offramp {

Footprint footprint_of(const Model& model, const Device& device) {
  try {
    const auto [pipeline, placement] = fit(model, device);
    Footprint footprint{.stages = placement.stages.size(),
                        .entries = size_of(pipeline).entries,
                        .tcam_blocks = placement.total(kTcamBlocks),
                        .sram_blocks = placement.total(kSramBlocks)};
    if (!placement.fits()) {
      const auto& [resource, needed, available] = placement.shortfalls.front();
      footprint.shortfall = fmt::format("{} {}, of {}", needed, resource, available);
    }
    return footprint;
  } catch (const Error& error) {
    // It has no exact tables, or far too many entries.
    return {.shortfall = error.what()};
  }
}

}  // namespace offramp

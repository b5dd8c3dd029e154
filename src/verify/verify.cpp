#include "verify/verify.h"

#include <cmath>

#include "model/reorder.h"
#include "packet/fields.h"
#include "verify/proof.h"
#include "verify/witness.h"

namespace offramp {
namespace {

// The proofs cover every key of each input's variable, so that must be as wide as the input.
void check_inputs(const Pipeline& pipeline) {
  for (size_t i = 0; i < pipeline.inputs.size(); ++i) {
    const Field* field = find_field(pipeline.inputs[i]);
    const int bits = pipeline.source == Source::kFloat32   ? 32
                     : pipeline.source == Source::kFloat64 ? 64
                     : field != nullptr                    ? field->bits
                                                           : 0;
    if (pipeline.variables[i].bits != bits) {
      throw Unprovable("the tables do not read all of {}", pipeline.inputs[i]);
    }
  }
}

void check_lead(const Model& model, const Pipeline& pipeline, const Ledger& ledger) {
  if (!ledger.lead) return;
  const auto lead = static_cast<double>(*ledger.lead);
  const double wanted = std::ldexp(model.lead, pipeline.fraction_bits);
  const double unreachable = std::ldexp(0.9995, ledger.bits - 1);
  if (std::abs(lead - wanted) > 1 && std::min(lead, wanted) < unreachable) {
    throw Unprovable("the tables ask for another confidence");
  }
}

Proof prove(const Model& given, const Pipeline& pipeline) {
  const bool trees = std::holds_alternative<Forest>(given.form);
  if (!given.layers.empty() || !(trees || std::holds_alternative<Polynomial>(given.form))) {
    throw Unprovable("no tables are exact for this kind of model");
  }
  if (given.labels != pipeline.labels) throw Unprovable("the tables are for other classes");
  const std::optional<Model> model = with_features(given, pipeline.inputs);
  if (!model) throw Unprovable("the model reads features that the tables do not");
  check_inputs(pipeline);

  const Ledger ledger = read_ledger(pipeline, *model);
  check_lead(*model, pipeline, ledger);
  if (trees) return prove_forest(*model, pipeline, ledger);
  if (!ledger.coders.empty() || gives_class_directly(pipeline) ||
      pipeline.source != Source::kPacket) {
    throw Unprovable("the tables are for another family of models");
  }
  return (ledger.gather != nullptr ? prove_cells : prove_sums)(*model, pipeline, ledger);
}

}  // namespace

Verdict verify(const Model& model, const Pipeline& pipeline) {
  Proof proof;
  try {
    proof = prove(model, pipeline);
  } catch (const Unprovable& unprovable) {
    proof.doubts = {{unprovable.what()}};
  }
  if (proof.doubts.empty()) return {.proven = true, .bound = proof.bound};
  return {.reason = proof.doubts.front().reason,
          .witness = find_witness(model, pipeline, proof.doubts)};
}

}  // namespace offramp

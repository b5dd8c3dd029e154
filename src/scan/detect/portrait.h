// What a judge sees of a function by itself and with what it calls, whatever is believed of others.

#pragma once

#include <vector>

#include "scan/detect/graph.h"

namespace offramp {

// What a judge sees of a case. Each trait says which way it may move the answer, which keeps the
// trees from learning the accidents of a corpus: more evidence never makes a finding less likely.
struct Traits {
  std::vector<double> values;
  std::vector<int> trends;  // 1, -1 or 0.

  void speak_for(auto... traits) { add(1, traits...); }
  void speak_against(auto... traits) { add(-1, traits...); }
  void describe(auto... traits) { add(0, traits...); }

 private:
  void add(int trend, auto... traits) {
    (values.push_back(traits), ...);
    trends.resize(values.size(), trend);
  }
};

// `algorithm` is the place in known_algorithms() of the class that is proposed.
Traits portray(const CallGraph& graph, FunctionId id, size_t algorithm);

}  // namespace offramp

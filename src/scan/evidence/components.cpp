#include "scan/evidence/components.h"

#include <llvm/ADT/SCCIterator.h>

namespace offramp {
namespace {

struct Vertex {
  std::vector<const Vertex*> next;
};

}  // namespace
}  // namespace offramp

// NOLINTBEGIN(readability-identifier-naming): the library's names
template <>
struct llvm::GraphTraits<const offramp::Vertex*> {
  using NodeRef = const offramp::Vertex*;
  using ChildIteratorType = std::vector<NodeRef>::const_iterator;
  static NodeRef getEntryNode(NodeRef root) { return root; }
  static ChildIteratorType child_begin(NodeRef vertex) { return vertex->next.begin(); }
  static ChildIteratorType child_end(NodeRef vertex) { return vertex->next.end(); }
};
// NOLINTEND(readability-identifier-naming)

namespace offramp {

std::vector<std::vector<uint32_t>> strong_components(const Edges& edges) {
  std::vector<Vertex> vertices(edges.size());
  Vertex root;
  for (size_t from = 0; from < edges.size(); ++from) {
    root.next.push_back(&vertices[from]);
    for (const uint32_t to : edges[from]) vertices[from].next.push_back(&vertices[to]);
  }
  std::vector<std::vector<uint32_t>> components;
  for (auto next = llvm::scc_begin(&std::as_const(root)); next->front() != &root; ++next) {
    std::vector<uint32_t>& component = components.emplace_back();
    for (const Vertex* vertex : *next) component.push_back(vertex - vertices.data());
  }
  return components;
}

}  // namespace offramp

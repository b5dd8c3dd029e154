#include "target/policy/policy.h"

#include <fmt/format.h>

#include <charconv>

namespace offramp {
namespace {

std::string describe_fate(const Treatment& treatment) {
  switch (treatment.fate) {
    case Fate::kPass:
      break;
    case Fate::kDrop:
      return "drop";
    case Fate::kHost:
      return "host";
    case Fate::kPort:
      return fmt::format("port {}", treatment.port);
    case Fate::kInterface:
      return "interface " + treatment.interface;
  }
  return "pass";
}

}  // namespace

Policy default_policy(const Pipeline& pipeline) {
  Policy policy(pipeline.labels.size());
  if (pipeline.unsure) policy[*pipeline.unsure].fate = Fate::kHost;
  return policy;
}

void route_to_host(Policy& policy, const std::string& host) {
  uint32_t port = 0;
  const auto [end, fault] = std::from_chars(host.data(), host.data() + host.size(), port);
  const bool is_port = fault == std::errc() && *end == '\0';
  for (Treatment& treatment : policy) {
    if (treatment.fate != Fate::kHost) continue;
    treatment.fate = is_port ? Fate::kPort : Fate::kInterface;
    treatment.port = port;
    treatment.interface = host;
  }
}

std::string describe(const Treatment& treatment) {
  std::string text = describe_fate(treatment);
  if (treatment.dscp) text += fmt::format(", dscp {}", *treatment.dscp);
  if (treatment.priority) text += fmt::format(", priority {}", *treatment.priority);
  return text;
}

}  // namespace offramp

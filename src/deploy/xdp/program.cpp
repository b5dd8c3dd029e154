#include "deploy/xdp/program.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <net/if.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "deploy/xdp/bpf/shared.h"
#include "deploy/xdp/object.h"
#include "support/error.h"
#include "target/xdp/assembler.h"
#include "target/xdp/classifier.h"

namespace offramp {
namespace {

constexpr uint32_t kDefaultFlows = 1 << 18;
constexpr size_t kMostFlows = 1 << 24;
constexpr char kProgramName[] = "offramp";
constexpr char kRecordMap[] = "record";

using Object = std::unique_ptr<bpf_object, decltype(&bpf_object__close)>;

// The host is this machine, so its packets pass.
ClassAction action_of(const Treatment& treatment, const std::string& label) {
  const auto setting = [](std::optional<uint32_t> value) {
    return value ? static_cast<int32_t>(*value) : -1;
  };
  ClassAction action{.verdict = treatment.fate == Fate::kDrop ? XDP_DROP : XDP_PASS,
                     .dscp = setting(treatment.dscp),
                     .priority = setting(treatment.priority)};
  if (treatment.fate == Fate::kPort) {
    throw Error("the policy sends {} to a port, which XDP lacks; write `interface NAME`", label);
  }
  if (treatment.fate != Fate::kInterface) return action;

  action.verdict = XDP_REDIRECT;
  action.interface = if_nametoindex(treatment.interface.c_str());
  if (action.interface == 0) {
    throw Error("the policy sends {} to {}, but there is no such interface", label,
                treatment.interface);
  }
  return action;
}

Settings settings_of(std::span<const Field* const> fields, std::span<const ClassAction> actions) {
  Settings settings{};
  for (const Field* field : fields) settings.origins |= 1U << field->origin;
  for (const ClassAction& action : actions) {
    settings.rewrites |= action.dscp >= 0 || action.priority >= 0;
    settings.acts |= action.verdict != XDP_PASS || settings.rewrites;
  }
  return settings;
}

bpf_program* choose_program(const bpf_object* object, std::span<const Field* const> fields) {
  bpf_program* common = bpf_object__find_program_by_name(object, "offramp");
  bpf_program* full = bpf_object__find_program_by_name(object, "offramp_full");
  const bool is_enough = std::ranges::all_of(fields, is_common, &Field::id);
  bpf_program__set_autoload(is_enough ? full : common, false);
  return is_enough ? common : full;
}

// The model goes after the program's end, so that no other jump changes. The gap becomes a jump to
// it, and it jumps back: a call would cost more than a small model does, where returns are guarded
// against speculation.
void link_classifier(bpf_program* program, std::span<const bpf_insn> classifier, int tables) {
  const bpf_insn* first = bpf_program__insns(program);
  std::vector<bpf_insn> linked(first, first + bpf_program__insn_cnt(program));
  const auto is_gap = [](const bpf_insn& instruction) {
    return instruction.code == (BPF_ALU64 | BPF_MOV) && instruction.imm == kClassifierGap;
  };
  if (std::ranges::count_if(linked, is_gap) != 1) throw std::logic_error("no one gap for a model");
  const size_t gap = std::ranges::find_if(linked, is_gap) - linked.begin();

  linked[gap] = jump(gap, linked.size());
  for (bpf_insn instruction : classifier) {
    if (instruction.code == (BPF_LD | BPF_DW) && instruction.src_reg == BPF_PSEUDO_MAP_VALUE) {
      instruction.imm = tables;
    }
    linked.push_back(instruction);
  }
  linked.push_back(jump(linked.size(), gap + 1));
  checked(bpf_program__set_insns(program, linked.data(), linked.size()), "link the model");
}

// Gives a map its size, and takes the previous program's map in its place if that has the same.
void inherit(bpf_map* map, uint32_t capacity, const KernelProgram& previous) {
  bpf_map__set_max_entries(map, capacity);
  const auto old = previous.maps.find(bpf_map__name(map));
  if (old == previous.maps.end() || old->second.capacity != capacity ||
      old->second.value_bytes != bpf_map__value_size(map)) {
    return;
  }
  checked(bpf_map__reuse_fd(map, old->second.handle.get()), "take over a BPF map");
}

uint32_t flow_capacity(const XdpClassifier& classifier, const KernelProgram& previous,
                       std::optional<size_t> asked) {
  if (asked == 0 || asked > kMostFlows) throw Error("--flows takes 1 to {}", kMostFlows);
  if (!any_from(classifier.fields, kFlow)) return 1;
  const auto old = previous.maps.find("flows");
  const bool kept = old != previous.maps.end() && old->second.capacity > 1;
  return asked.value_or(kept ? old->second.capacity : kDefaultFlows);
}

void fill(const bpf_map* map, std::span<const ClassAction> actions) {
  for (uint32_t i = 0; i < actions.size(); ++i) {
    checked(bpf_map_update_elem(bpf_map__fd(map), &i, &actions[i], BPF_ANY), "write the policy");
  }
  checked(bpf_map_freeze(bpf_map__fd(map)), "write the policy");
}

}  // namespace

KernelProgram load_release(const Release& release, const KernelProgram& previous,
                           std::optional<size_t> flows) {
  keep_libbpf_quiet();
  std::vector<ClassAction> actions;
  actions.reserve(release.policy.size());
  for (const std::string& label : release.record.labels) {
    actions.push_back(action_of(release.policy[actions.size()], label));
  }
  const XdpClassifier classifier = xdp_classifier(release.pipeline);
  const Settings settings = settings_of(classifier.fields, actions);
  const Descriptor tables = constant_map("tables", classifier.tables, classifier.map_bytes);
  const std::string text = record_text(release.record);
  const Descriptor record = constant_map(kRecordMap, as_bytes(std::span(text)), text.size());

  const bpf_object_open_opts options{.sz = sizeof(options), .object_name = kProgramName};
  const Object object(bpf_object__open_mem(xdp_object().data(), xdp_object().size(), &options),
                      bpf_object__close);
  if (!object) checked(-errno, "open the XDP program");
  const auto map = [&](const char* name) {
    return bpf_object__find_map_by_name(object.get(), name);
  };
  bpf_program* program = choose_program(object.get(), classifier.fields);

  link_classifier(program, classifier.instructions, tables.get());
  checked(bpf_map__set_initial_value(map(".rodata"), &settings, sizeof(settings)), "set it up");
  bpf_map__set_value_size(map("workspace"), classifier.workspace_bytes);
  bpf_map__set_max_entries(map("actions"), actions.size());
  inherit(map("flows"), flow_capacity(classifier, previous, flows), previous);
  const std::optional<Record> before = record_of(previous);
  const KernelProgram none;
  inherit(map("counts"), actions.size(),
          before && before->labels == release.record.labels ? previous : none);

  checked(bpf_object__load(object.get()), "load the XDP program, which needs Linux 5.18");
  fill(map("actions"), actions);
  checked(bpf_prog_bind_map(bpf_program__fd(program), record.get(), nullptr), "store the record");
  return describe_program(Descriptor(dup(bpf_program__fd(program))));
}

std::optional<Record> record_of(const KernelProgram& program) {
  const auto map = program.maps.find(kRecordMap);
  if (!program.name.starts_with(kProgramName) || map == program.maps.end() ||
      !program.maps.contains("counts")) {
    return std::nullopt;
  }
  std::string text(map->second.value_bytes, '\0');
  const uint32_t only = 0;
  checked(bpf_map_lookup_elem(map->second.handle.get(), &only, text.data()), "read the record");
  return parse_record(text);
}

std::vector<Count> counts_of(const KernelProgram& program) {
  const KernelMap& map = program.maps.at("counts");
  std::vector<ClassCount> per_core(checked(libbpf_num_possible_cpus(), "count the cores"));
  std::vector<Count> counts(map.capacity);
  for (uint32_t i = 0; i < counts.size(); ++i) {
    checked(bpf_map_lookup_elem(map.handle.get(), &i, per_core.data()), "read the counts");
    for (const ClassCount& part : per_core) {
      counts[i].packets += part.packets;
      counts[i].bytes += part.bytes;
    }
  }
  return counts;
}

}  // namespace offramp

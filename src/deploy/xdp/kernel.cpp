#include "deploy/xdp/kernel.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "support/error.h"

namespace offramp {
namespace {

constexpr size_t kMostMaps = 64;      // The kernel's limit for a program.
constexpr size_t kKeptRemarks = 600;  // The verifier's log is long, and its verdict comes last.

std::string remarks;

int keep_remark(libbpf_print_level level, const char* format, va_list arguments) {
  char* text = nullptr;
  if (level != LIBBPF_WARN || vasprintf(&text, format, arguments) < 0) return 0;
  remarks += text;
  std::free(text);
  remarks.erase(0, remarks.size() - std::min(remarks.size(), kKeptRemarks));
  return 0;
}

template <typename Info>
Info info_of(const Descriptor& handle, Info info = {}) {
  uint32_t size = sizeof(info);
  checked(bpf_obj_get_info_by_fd(handle.get(), &info, &size), "inspect a BPF program");
  return info;
}

}  // namespace

void keep_libbpf_quiet() {
  remarks.clear();
  libbpf_set_print(keep_remark);
}

int checked(int result, std::string_view task) {
  if (result >= 0) return result;
  if (result == -EPERM) {
    throw Error("cannot {}: permission denied; XDP needs root's privileges, so use sudo", task);
  }
  if (remarks.ends_with('\n')) remarks.pop_back();
  throw Error("cannot {}: {}{}{}", task, std::strerror(-result), remarks.empty() ? "" : "\n",
              remarks);
}

KernelProgram open_program(uint32_t id) {
  const int handle = bpf_prog_get_fd_by_id(id);
  if (handle == -ENOENT) return {};
  return describe_program(Descriptor(checked(handle, "inspect a BPF program")));
}

KernelProgram describe_program(Descriptor handle) {
  std::array<uint32_t, kMostMaps> ids{};
  bpf_prog_info wanted{};
  wanted.nr_map_ids = ids.size();
  wanted.map_ids = reinterpret_cast<uintptr_t>(ids.data());
  const bpf_prog_info info = info_of(handle, wanted);

  KernelProgram program{std::move(handle), info.id, info.name};
  for (const uint32_t id : std::span(ids).first(std::min<size_t>(info.nr_map_ids, ids.size()))) {
    Descriptor map(checked(bpf_map_get_fd_by_id(id), "inspect a BPF map"));
    const auto about = info_of<bpf_map_info>(map);
    program.maps[about.name] = {std::move(map), about.value_size, about.max_entries};
  }
  return program;
}

Descriptor constant_map(const char* name, std::span<const std::byte> content, size_t bytes) {
  const bpf_map_create_opts options{.sz = sizeof(options), .map_flags = BPF_F_MMAPABLE};
  Descriptor map(
      checked(bpf_map_create(BPF_MAP_TYPE_ARRAY, name, sizeof(uint32_t), bytes, 1, &options),
              "create a BPF map"));
  void* value = mmap(nullptr, bytes, PROT_WRITE, MAP_SHARED, map.get(), 0);
  checked(value == MAP_FAILED ? -errno : 0, "fill a BPF map");
  std::ranges::copy(content, static_cast<std::byte*>(value));
  munmap(value, bytes);
  checked(bpf_map_freeze(map.get()), "freeze a BPF map");
  return map;
}

}  // namespace offramp

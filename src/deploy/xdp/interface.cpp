#include "deploy/xdp/interface.h"

#include <bpf/libbpf.h>
#include <linux/if_link.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <cerrno>
#include <memory>

#include "deploy/xdp/kernel.h"
#include "deploy/xdp/program.h"
#include "support/error.h"
#include "support/progress.h"
#include "support/suggest.h"

namespace offramp {
namespace {

struct Interface {
  std::string name;
  int index = 0;
  uint32_t mode = 0;      // The flag of the mode in use, if any.
  KernelProgram program;  // What runs there, if anything.
  std::optional<Record> record;
};

std::string_view mode_name(uint32_t mode) { return mode == XDP_FLAGS_SKB_MODE ? "skb" : "native"; }

int index_of(const std::string& name) {
  if (const unsigned index = if_nametoindex(name.c_str())) return static_cast<int>(index);
  std::vector<std::string> known;
  const std::unique_ptr<struct if_nameindex, void (*)(struct if_nameindex*)> list(if_nameindex(),
                                                                                  if_freenameindex);
  for (auto* item = list.get(); item && item->if_name; ++item) known.emplace_back(item->if_name);
  throw Error("there is no interface {} (`ip link` lists them){}", name, did_you_mean(name, known));
}

Interface inspect(const std::string& name) {
  keep_libbpf_quiet();
  Interface interface{name, index_of(name)};
  // Another deploy may replace the program between the question and the opening.
  while (!interface.program.handle) {
    bpf_xdp_query_opts attached{.sz = sizeof(attached)};
    checked(bpf_xdp_query(interface.index, 0, &attached), "inspect " + name);
    if (attached.drv_prog_id == 0 && attached.skb_prog_id == 0) return interface;
    const bool native = attached.drv_prog_id != 0;
    interface.program = open_program(native ? attached.drv_prog_id : attached.skb_prog_id);
    if (interface.program.handle) interface.mode = native ? XDP_FLAGS_DRV_MODE : XDP_FLAGS_SKB_MODE;
  }
  interface.record = record_of(interface.program);
  return interface;
}

std::string foreign(const Interface& interface) {
  const KernelProgram& program = interface.program;
  return fmt::format("{} runs an XDP program that is not offramp's ({}{}id {})", interface.name,
                     program.name, program.name.empty() ? "" : ", ", program.id);
}

void require_ethernet(const Interface& interface) {
  const Descriptor any(socket(AF_UNIX, SOCK_DGRAM, 0));
  ifreq request{};
  interface.name.copy(request.ifr_name, IFNAMSIZ - 1);
  if (ioctl(any.get(), SIOCGIFHWADDR, &request) != 0) checked(-errno, "inspect " + interface.name);
  const int link = request.ifr_hwaddr.sa_family;
  if (link == ARPHRD_ETHER || link == ARPHRD_LOOPBACK) return;
  throw Error("{} carries no Ethernet frames; deploy to the interface beneath it", interface.name);
}

// Puts `program`, or nothing if it is negative, in the place of exactly what was inspected.
int swap_in(const Interface& interface, int program, uint32_t mode) {
  const bpf_xdp_attach_opts options{.sz = sizeof(options),
                                    .old_prog_fd = interface.program.handle.get()};
  const int result = bpf_xdp_attach(interface.index, program, mode, &options);
  if (result == -EEXIST) throw Error("{} was changed meanwhile; try again", interface.name);
  if (result == -EBUSY) {
    throw Error("{}, and a process or a pin holds its link; end that first", foreign(interface));
  }
  return result;
}

uint32_t attach(const Interface& interface, int program, uint32_t mode) {
  int result = swap_in(interface, program, mode == 0 ? XDP_FLAGS_DRV_MODE : mode);
  if (mode == 0 && result < 0 && result != -EPERM) {
    mode = XDP_FLAGS_SKB_MODE;
    result = swap_in(interface, program, mode);
    if (result == 0) {
      notice(fmt::format("{} uses the slower skb mode; --mode native says why", interface.name));
    }
  }
  checked(result, fmt::format("attach to {} in {} mode", interface.name, mode_name(mode)));
  return mode == 0 ? XDP_FLAGS_DRV_MODE : mode;
}

uint32_t choose_mode(const Interface& interface, const std::string& asked) {
  if (asked.empty()) return interface.mode;
  const uint32_t mode = asked == "skb" ? XDP_FLAGS_SKB_MODE : XDP_FLAGS_DRV_MODE;
  if (interface.mode == 0 || interface.mode == mode) return mode;
  throw Error("{} is in {} mode, which cannot change without a gap; remove its program first",
              interface.name, mode_name(interface.mode));
}

Deployment deployment_of(const Interface& interface) {
  return {interface.name, fmt::format("XDP, {} mode", mode_name(interface.mode)), *interface.record,
          counts_of(interface.program)};
}

}  // namespace

Deployment deploy_to_interface(const std::string& name, const Release& release,
                               const XdpOptions& options) {
  Interface interface = inspect(name);
  require_ethernet(interface);
  if (interface.program.handle && !interface.record) {
    if (!options.replace) throw Error("{}; --replace displaces it", foreign(interface));
    interface.program.maps.clear();
  }
  const uint32_t mode = choose_mode(interface, options.mode);
  KernelProgram loaded = load_release(release, interface.program, options.flows);
  interface.mode = attach(interface, loaded.handle.get(), mode);

  if (interface.record) notice_lost_policy(name, *interface.record, release.record);
  interface.program = std::move(loaded);
  interface.record = release.record;
  return deployment_of(interface);
}

Deployment interface_status(const std::string& name) {
  const Interface interface = inspect(name);
  if (interface.record) return deployment_of(interface);
  if (interface.program.handle) throw Refusal("{}", foreign(interface));
  throw Refusal("no model is deployed on {}", name);
}

bool undeploy_from_interface(const std::string& name) {
  const Interface interface = inspect(name);
  if (!interface.program.handle) return false;
  if (!interface.record) throw Error("{}; it is left as it is", foreign(interface));
  checked(swap_in(interface, -1, interface.mode), "detach from " + name);
  return true;
}

}  // namespace offramp

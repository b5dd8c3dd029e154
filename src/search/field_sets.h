#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "dataset/dataset.h"

namespace offramp {

// What a search chooses from if the user names no fields: the default ones and the other usual
// ones, with the length that every target computes alike. Addresses and sequence numbers are left
// out, as they tell hosts and connections apart and not kinds of traffic.
inline constexpr std::string_view kSearchFields =
    "net.len,eth.type,ip.proto,ip.flags,ipv6.nxt,ipv6.opt,tcp.srcport,tcp.dstport,tcp.flags,"
    "udp.srcport,udp.dstport,eth.dst.ig,ip.ttl,ip.dsfield.dscp,tcp.hdr_len,tcp.window_size_value,"
    "icmp.type,icmpv6.type";

// A few sets of columns worth trying, from the largest to the smallest.
std::vector<std::vector<size_t>> field_sets(const Dataset& data, const Weights& learn_from,
                                            const Weights& judge_on);

}  // namespace offramp

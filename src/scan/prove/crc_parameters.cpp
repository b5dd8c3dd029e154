#include "scan/prove/crc_parameters.h"

#include <fmt/core.h>

namespace offramp::proof {

Parameters parameters_of(Crc crc) {
  const NamedCrc* named = find_in_catalogue(crc);
  if (named != nullptr) crc = named->crc;
  const auto pattern = [&](uint64_t bits) {
    return fmt::format("0x{:0{}x}", bits, (crc.width + 3) / 4);
  };
  Parameters parameters = {{"width", int64_t{crc.width}}, {"poly", pattern(crc.poly)},
                           {"init", pattern(crc.init)},   {"refin", crc.refin},
                           {"refout", crc.refout},        {"xorout", pattern(crc.xorout)}};
  if (named != nullptr) parameters.emplace_back("name", std::string(named->name));
  return parameters;
}

Parameters polynomial_of(const Crc& crc) {
  Parameters parameters = parameters_of(crc);
  std::erase_if(parameters, [](const auto& parameter) {
    return parameter.first == "init" || parameter.first == "xorout" || parameter.first == "name";
  });
  return parameters;
}

std::string name_by_polynomial(const Crc& crc) {
  return fmt::format("the {}-bit CRC of polynomial {:#x}", crc.width, crc.poly);
}

}  // namespace offramp::proof

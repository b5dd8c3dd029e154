#include "scan/prove/reference/deflate.h"

#define ZLIB_CONST
#include <zlib.h>

namespace offramp::proof {
namespace {

void connect(z_stream& stream, const Bytes& in, Bytes& out) {
  stream.next_in = in.data();
  stream.avail_in = in.size();
  stream.next_out = out.data();
  stream.avail_out = out.size();
}

}  // namespace

Bytes deflate(const Bytes& data, Framing framing) {
  constexpr int kMemoryLevel = 4;
  z_stream stream{};
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, framing.window_bits, kMemoryLevel,
               Z_DEFAULT_STRATEGY);
  Bytes packed(deflateBound(&stream, data.size()));
  connect(stream, data, packed);
  ::deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

bool inflates_to(const Bytes& packed, const Bytes& data, Framing framing) {
  z_stream stream{};
  inflateInit2(&stream, framing.window_bits);
  Bytes unpacked(data.size() + 1);
  connect(stream, packed, unpacked);
  const bool ended = inflate(&stream, Z_FINISH) == Z_STREAM_END;
  unpacked.resize(stream.total_out);
  inflateEnd(&stream);
  return ended && unpacked == data;
}

}  // namespace offramp::proof

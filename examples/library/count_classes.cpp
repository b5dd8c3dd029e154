// The host's half of a hybrid classifier: it takes bursts of the frames that a switch was unsure
// of, and decides them with a larger model. In a DPDK application `receive_burst` is
// rte_eth_rx_burst; here the frames come from a capture.
//
//   count_classes model.onnx unsure.pcap

#include <offramp/offramp.h>
#include <pcap/pcap.h>

#include <iostream>
#include <stdexcept>

namespace {

constexpr size_t kBurst = 512;

using Buffers = std::vector<std::vector<uint8_t>>;

std::vector<offramp::Frame> receive_burst(pcap_t* capture, Buffers& buffers) {
  std::vector<offramp::Frame> frames;
  for (std::vector<uint8_t>& buffer : buffers) {
    pcap_pkthdr* header = nullptr;
    const uint8_t* bytes = nullptr;
    const int status = pcap_next_ex(capture, &header, &bytes);
    if (status == PCAP_ERROR_BREAK) break;
    if (status == PCAP_ERROR) throw std::runtime_error(pcap_geterr(capture));
    buffer.assign(bytes, bytes + header->caplen);
    const uint64_t time = header->ts.tv_sec * 1'000'000'000 + header->ts.tv_usec * 1000;
    frames.push_back({.bytes = buffer, .length = header->len, .time = time});
  }
  return frames;
}

void count_classes(const char* model, const char* file) {
  offramp::Predictor predictor(model);

  char message[PCAP_ERRBUF_SIZE];
  const std::unique_ptr<pcap_t, void (*)(pcap_t*)> capture(pcap_open_offline(file, message),
                                                           pcap_close);
  if (!capture) throw std::runtime_error(message);
  if (pcap_datalink(capture.get()) != DLT_EN10MB) throw std::runtime_error("not Ethernet");

  std::vector<uint64_t> counts(predictor.labels().size());
  Buffers buffers(kBurst);
  for (std::vector<offramp::Frame> frames;
       !(frames = receive_burst(capture.get(), buffers)).empty();) {
    std::vector<uint32_t> classes(frames.size());
    predictor.classify(frames, classes);
    for (const uint32_t found : classes) ++counts[found];
  }
  for (size_t i = 0; i < counts.size(); ++i) {
    std::cout << predictor.labels()[i] << ' ' << counts[i] << '\n';
  }
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 3) throw std::runtime_error("usage: count_classes MODEL CAPTURE");
  count_classes(arguments[1], arguments[2]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}

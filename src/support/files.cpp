#include "support/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <span>
#include <vector>

#include "support/descriptor.h"
#include "support/error.h"

namespace offramp {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(std::string_view verb, const Path& path) {
  throw Error("{}: cannot {} it: {}", path, verb, std::strerror(errno));
}

// A hidden name beside an output, removed at the end. Ctrl-C waits until then, so that it leaves
// no draft behind.
class Draft {
 public:
  explicit Draft(const Path& output) : output_(fs::weakly_canonical(fs::absolute(output))) {
    if (!output_.has_filename()) output_ = output_.parent_path();
    std::error_code error;
    fs::create_directories(output_.parent_path(), error);
    if (error) throw Error("{}: cannot make its folder: {}", output, error.message());
    path_ = output_.parent_path() / fmt::format(".offramp-draft-{}", gettid());

    sigset_t interrupts;
    sigemptyset(&interrupts);
    for (int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&interrupts, signal);
    pthread_sigmask(SIG_BLOCK, &interrupts, &old_mask_);
  }
  Draft(const Draft&) = delete;
  ~Draft() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
    pthread_sigmask(SIG_SETMASK, &old_mask_, nullptr);
  }

  const Path& path() const { return path_; }

  void publish() const {
    // A rename cannot replace a folder that has content, but an exchange can.
    const bool exchange = fs::is_directory(path_) && fs::is_directory(output_);
    if (renameat2(AT_FDCWD, path_.c_str(), AT_FDCWD, output_.c_str(),
                  exchange ? RENAME_EXCHANGE : 0) != 0) {
      fail("write", output_);
    }
  }

 private:
  Path output_;
  Path path_;
  sigset_t old_mask_{};
};

// Fewer bytes only at the file's end.
std::string read_up_to(size_t room, const Descriptor& file, const Path& path) {
  std::string bytes(room, '\0');
  size_t size = 0;
  while (size < room) {
    const ssize_t count = read(file.get(), &bytes[size], room - size);
    if (count < 0) fail("read", path);
    if (count == 0) break;
    size += count;
  }
  bytes.resize(size);
  return bytes;
}

void write_all(const Path& path, std::string_view content, const Path& shown_as) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file) fail("write", shown_as);
  while (!content.empty()) {
    const ssize_t written = write(file.get(), content.data(), content.size());
    if (written < 0) fail("write", shown_as);
    content.remove_prefix(written);
  }
}

}  // namespace

std::string read_file(const Path& path, size_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) fail("read", path);
  const auto check = [&](size_t size) {
    if (size > limit) throw Error("{}: is larger than the limit of {} MB", path, limit >> 20);
  };
  const size_t expected = fs::is_regular_file(path) ? fs::file_size(path) : 0;
  check(expected);

  // A stream's pieces are joined only at its end, so that one without end takes just the limit.
  constexpr size_t kPiece = 1 << 16;
  std::vector<std::string> pieces;
  size_t size = 0;
  for (size_t room = expected + 1;; room = kPiece) {
    const std::string& piece = pieces.emplace_back(read_up_to(room, file, path));
    check(size += piece.size());
    if (piece.size() < room) break;
  }
  std::string content = std::move(pieces.front());
  content.reserve(size);
  for (const std::string& piece : std::span(pieces).subspan(1)) content += piece;
  return content;
}

void write_file(const Path& path, std::string_view content) {
  // A device or a pipe, such as /dev/stdout, must be written and not replaced.
  if (fs::is_other(path)) return write_all(path, content, path);
  const Draft draft(path);
  write_all(draft.path(), content, path);
  draft.publish();
}

void write_folder(const Path& path, const std::function<void(const Path&)>& fill) {
  const Draft draft(path);
  std::error_code error;
  fs::create_directory(draft.path(), error);
  if (error) throw Error("{}: cannot write it: {}", path, error.message());
  fill(draft.path());
  draft.publish();
}

Path program_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

}  // namespace offramp

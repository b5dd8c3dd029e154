#include "scan/ir/imaginary_files.h"

#include <llvm/Support/MemoryBuffer.h>

namespace offramp {
namespace {

namespace vfs = llvm::vfs;

class ImaginaryFiles : public vfs::ProxyFileSystem {
 public:
  ImaginaryFiles(const HeaderIndex& headers, const Path& source, const std::string& prelude,
                 std::set<std::string>& inputs)
      : ProxyFileSystem(vfs::getRealFileSystem()),
        headers_(headers),
        source_(source),
        inputs_(inputs) {
    add(std::string(kPreludeFile), prelude);
  }

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& path) override {
    const std::string name = path.str();
    if (!(name + "/").starts_with(kImaginaryRoot)) {
      auto found = ProxyFileSystem::status(name);
      if (!found) note_real(name);
      return found;
    }
    if (Path(name).has_extension()) {
      auto file = openFileForRead(name);
      return file ? (*file)->status() : file.getError();
    }
    // Clang looks for a header's folder first, so every folder must seem to exist.
    return vfs::Status(name, vfs::getNextVirtualUniqueID(), {}, 0, 0, 0,
                       llvm::sys::fs::file_type::directory_file, llvm::sys::fs::all_read);
  }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& path) override {
    const std::string name = path.str();
    if (!name.starts_with(kImaginaryRoot)) {
      note_real(name);
      return ProxyFileSystem::openFileForRead(name);
    }
    if (name != kPreludeFile && inputs_.insert(name).second) {
      if (const auto text = headers_.text_of(name, source_)) add(name, *text);
    }
    return vfs::File::getWithPath(memory_.openFileForRead(flat(name)), name);
  }

 private:
  // A name such as "../config.h" must not climb out of its imaginary folder.
  static std::string flat(std::string name) {
    std::ranges::replace(name, '/', '|');
    return "/" + name;
  }

  void note_real(const Path& path) {
    if (!path.empty()) inputs_.insert(absolute(path));
  }

  void add(const std::string& name, const std::string& text) {
    memory_.addFile(flat(name), 0, llvm::MemoryBuffer::getMemBufferCopy(text));
  }

  const HeaderIndex& headers_;
  const Path& source_;
  std::set<std::string>& inputs_;
  vfs::InMemoryFileSystem memory_;
};

}  // namespace

llvm::IntrusiveRefCntPtr<vfs::FileSystem> with_imaginary_files(const HeaderIndex& headers,
                                                               const Path& source,
                                                               const std::string& prelude,
                                                               std::set<std::string>& inputs) {
  return llvm::makeIntrusiveRefCnt<ImaginaryFiles>(headers, source, prelude, inputs);
}

}  // namespace offramp

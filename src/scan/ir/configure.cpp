#include "scan/ir/configure.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace offramp {
namespace {

using llvm::Regex;
using llvm::StringRef;
using Groups = llvm::SmallVector<StringRef>;

constexpr StringRef kPresent =
    "STDINT_H INTTYPES_H STDDEF_H STDBOOL_H STDARG_H STDIO_H STDLIB_H STRING_H STRINGS_H MEMORY_H "
    "LIMITS_H ERRNO_H CTYPE_H ASSERT_H UNISTD_H FCNTL_H TIME_H SIGNAL_H SYSLOG_H NETDB_H POLL_H "
    "DIRENT_H GETOPT_H ENDIAN_H BYTESWAP_H ALLOCA_H SYS_TYPES_H SYS_STAT_H SYS_TIME_H SYS_PARAM_H "
    "SYS_SOCKET_H SYS_UN_H SYS_UIO_H SYS_IOCTL_H SYS_SELECT_H SYS_MMAN_H SYS_WAIT_H SYS_FILE_H "
    "NET_IF_H NETINET_IN_H NETINET_IP_H NETINET_TCP_H ARPA_INET_H MEMCPY MEMMOVE MEMSET STRDUP "
    "STRERROR SNPRINTF VSNPRINTF GETTIMEOFDAY CLOCK_GETTIME GETADDRINFO INET_NTOP INET_PTON "
    "SOCKLEN_T SSIZE_T STRUCT_TIMESPEC STRUCT_SOCKADDR_STORAGE";

constexpr StringRef kStandardHeaders =
    "stddef.h stdint.h stdbool.h stdarg.h limits.h errno.h stdio.h stdlib.h string.h sys/types.h";

constexpr auto kSizes = std::to_array<std::pair<std::string_view, size_t>>({
    {"SHORT", sizeof(short)},
    {"SHORT_INT", sizeof(short)},
    {"INT", sizeof(int)},
    {"UNSIGNED_INT", sizeof(int)},
    {"LONG", sizeof(long)},
    {"LONG_INT", sizeof(long)},
    {"UNSIGNED_LONG", sizeof(long)},
    {"LONG_LONG", sizeof(long long)},
    {"LONG_LONG_INT", sizeof(long long)},
    {"SIZE_T", sizeof(size_t)},
    {"OFF_T", sizeof(off_t)},
    {"TIME_T", sizeof(time_t)},
    {"VOID_P", sizeof(void*)},
});

void define_once(std::string& text, std::string_view name, size_t value) {
  text += fmt::format("#ifndef {0}\n#define {0} {1}\n#endif\n", name, value);
}

// What stands in for a template's line about one macro.
std::string answer_about(StringRef macro) {
  StringRef subject = macro;
  if (!subject.consume_front("HAVE_")) return "";
  const std::string definition = fmt::format("#undef {0}\n#define {0} 1", macro.str());
  if (subject.consume_back("_H")) {
    const std::string name = subject.lower();
    const auto [folder, file] = StringRef(name).split('_');
    // A library's header would be found too, but its presence is an option.
    if (!llvm::is_contained({"sys", "net", "netinet", "arpa", "linux"}, folder)) return "";
    return fmt::format("#if __has_include(<{}/{}.h>)\n{}\n#endif", folder.str(), file.str(),
                       definition);
  }
  static void* const library = dlopen(LIBC_SO, RTLD_LAZY);
  subject.consume_front("DECL_");
  return dlsym(library, subject.lower().c_str()) == nullptr ? "" : definition;
}

std::optional<std::string> integer_type(const std::string& name) {
  static const Regex integer_pattern(
      "^_*([a-z]+_)?(u|s|i|be|le|u_?int|s?int|word)(8|16|32|64)(_t)?$", Regex::IgnoreCase);
  if (Groups groups; integer_pattern.match(name, &groups)) {
    const bool is_signed = llvm::is_contained({'s', 'i'}, llvm::toLower(groups[2].front()));
    return fmt::format("typedef __{}INT{}_TYPE__ {};\n", is_signed ? "" : "U", groups[3].str(),
                       name);
  }
  if (StringRef(name).equals_insensitive("byte") || name == "uchar") {
    return fmt::format("typedef unsigned char {};\n", name);
  }
  return std::nullopt;
}

bool is_like_a_macro(const std::string& name) {
  static const Regex macro_pattern("^[A-Z_][A-Z0-9_]{2,}$");
  return macro_pattern.match(name);
}

}  // namespace

Path made_from(const Path& file) {
  if (file.extension() == ".hin") return Path(file).replace_extension(".h");
  Path made = file;
  while (llvm::is_contained({".in", ".cmake", ".cmakein", ".generic", ".prebuilt", ".dist"},
                            StringRef(made.extension().native()))) {
    made.replace_extension();
  }
  return made.extension() == ".h" || made.extension() == ".hpp" ? made : file;
}

std::string fill_template(std::string_view text) {
  static const Regex blank_pattern(R"(@[A-Za-z0-9_]+@|\$\{[A-Za-z0-9_]+\})");
  static const Regex option_pattern("^ *# *(undef|cmakedefine|mesondefine) +([A-Za-z0-9_]*)");
  static const Regex switch_pattern("^ *# *cmakedefine01 +([A-Za-z0-9_]+).*");
  static const Regex size_pattern("^ *# *define +SIZEOF_[A-Z_]+ +[@$]");
  std::string filled;
  for (const StringRef original : llvm::split(text, '\n')) {
    if (Groups groups; option_pattern.match(original, &groups)) {
      filled += answer_about(groups[2]) + '\n';
      continue;
    }
    // The sizes of types are among the usual macros.
    if (original.ltrim().starts_with('@') || size_pattern.match(original)) continue;
    std::string line = switch_pattern.sub("#define \\1 0", original);
    const char* value = StringRef(line).ltrim().starts_with('#') ? "1" : "";
    while (blank_pattern.match(line)) line = blank_pattern.sub(value, line);
    filled += line + '\n';
  }
  return filled;
}

std::string usual_macros() {
  std::string text;
  for (const StringRef name : llvm::split(kPresent, ' ')) {
    define_once(text, ("HAVE_" + name).str(), 1);
  }
  define_once(text, "STDC_HEADERS", 1);
  define_once(text, "_GNU_SOURCE", 1);
  for (const auto& [type, size] : kSizes) define_once(text, fmt::format("SIZEOF_{}", type), size);
  return text;
}

std::string usual_includes() {
  std::string text;
  for (const StringRef name : llvm::split(kStandardHeaders, ' ')) {
    text += ("#include <" + name + ">\n").str();
  }
  return text;
}

bool may_be_standard(const std::string& name) {
  static const Regex standard_pattern(
      "^(u_?(char|short|int|long)|(u_?)?int([0-9]+|ptr|max)_t|(s?size|ptrdiff|off|time|pid|mode|"
      "wchar)_t|"
      "bool|true|false|NULL|FILE|va_list|errno|std(err|out|in)|"
      "(U?(CHAR|SHRT|INT[0-9]*|L?LONG)|S?SIZE|PATH)_(MAX|MIN|BIT))$");
  return standard_pattern.match(name);
}

std::string guess_type(const std::string& name) {
  if (may_be_standard(name)) return "";
  if (const auto integer = integer_type(name)) return *integer;
  if (is_like_a_macro(name) || name.starts_with("__")) return fmt::format("#define {}\n", name);
  return fmt::format("typedef struct {{ long unknown; }} {};\n", name);
}

std::string guess_name(const std::string& name) {
  if (may_be_standard(name)) return "";
  if (const auto integer = integer_type(name)) return *integer;
  return is_like_a_macro(name) ? fmt::format("extern int {};\n", name) : "";
}

std::vector<std::string> options_tested_by(std::string_view directive) {
  static const Regex test_pattern(R"(^[ \t]*#[ \t]*if(def)?[ \t(])");
  static const Regex name_pattern(R"((!?)[ (]*(defined[ (]*)?([A-Za-z_][A-Za-z0-9_]*))");
  static const Regex system_pattern("^_|WIN|BSD|VMS|DARWIN|SOLARIS|DEBUG|TEST");
  Groups groups;
  if (!test_pattern.match(directive, &groups)) return {};
  StringRef rest = StringRef(directive).drop_front(groups[0].size());
  rest = rest.split("/*").first.split("//").first.split("||").first;

  std::vector<std::string> options;
  for (; name_pattern.match(rest, &groups); rest = rest.substr(groups[0].end() - rest.begin())) {
    if (!groups[1].empty()) continue;
    if (system_pattern.match(groups[3])) return {};
    options.push_back(groups[3].str());
  }
  return options;
}

}  // namespace offramp

#include "harness/analysis/size/runtime_names.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "harness/analysis/size/inventory.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/symbol_name.hpp"

namespace harness {
namespace {

using Words = std::set<std::string_view>;

Words words(std::string_view text) {
  const std::vector<std::string_view> list = split(text, ' ');
  return {list.begin(), list.end()};
}

struct Clue {
  std::string_view part;
  std::string_view library;
};

/// Folders of the libraries' own source trees. The first that fits decides.
constexpr std::array<Clue, 21> kSourceClues = {{
    {"/crtstuff.c", kStartUpLibrary},
    {"/libgloss/", kStartUpLibrary},
    {"/picocrt/", kStartUpLibrary},
    {"/csu/", kStartUpLibrary},
    {"/boards/cortex-", kStartUpLibrary},  // harness's own
    {"/newlib/libm/", "libm"},
    {"/newlib/libc/", "libc"},
    {"/libgcc/", "libgcc"},
    {"/gcc/fp-bit.c", "libgcc"},
    {"/compiler-rt/lib/", "compiler-rt"},
    {"/libstdc++-v3/", "libstdc++"},
    {"/libstdc++/src/", "libstdc++"},
    {"/libsupc++/", "libstdc++"},
    {"/libiberty/cp-demangle.c", "libstdc++"},
    {"/libcxx/src/", "libc++"},
    {"/libcxxabi/src/", "libc++"},
    {"/libunwind/src/", "libunwind"},
    {"/sysdeps/", "libc"},
    {"/glibc-2.", "libc"},
    {"/musl-1.", "libc"},
    {"/musl/src/", "libc"},
}};

constexpr std::string_view kLibraries =
    "c c_nano g g_nano m mvec gcc gcc_eh gcc_s stdc++ stdc++_nano supc++ supc++_nano c++ c++abi "
    "unwind nosys rdimon rdimon_nano rdpmon semihost dummyhost c_nonshared pthread dl rt resolv "
    "atomic gomp gcov ssp ssp_nonshared";

constexpr std::string_view kStartUpFiles =
    "crt0 crt1 Scrt1 rcrt1 gcrt1 crti crtn crtbegin crtbeginS crtbeginT crtend crtendS crtstuff "
    "crtfastmath rdimon-crt0 crt0-semihost crt0-hosted abi-note static-reloc elf-init";

constexpr std::string_view kStartUpNames =
    "_start _init _fini _mainCRTStartup _stack_init _IO_stdin_used __dso_handle __TMC_END__ "
    "__abi_tag __data_start data_start _dl_relocate_static_pie call_weak_fn load_gp __wrap_main "
    "frame_dummy register_tm_clones deregister_tm_clones __do_global_dtors_aux __libc_csu_init "
    "__libc_csu_fini __FRAME_END__";

constexpr std::string_view kBoardStubs =
    "_exit _sbrk _write _read _open _close _lseek _fstat _stat _isatty _kill _getpid _link _unlink "
    "_times _gettimeofday _fork _execve _wait __io_putchar __io_getchar";

/// Those that a C library is likely to define without a reserved name for the same address.
constexpr std::string_view kStandardNames =
    "abort abs aligned_alloc asctime asprintf atexit atof atoi atol atoll bcmp bcopy brk bsearch "
    "btowc bzero calloc clearerr clock clock_gettime close ctime difftime div environ errno exit "
    "fclose fcntl fdopen feof ferror fflush ffs fgetc fgetpos fgets fileno fiprintf fopen fprintf "
    "fputc fputs fputwc fread free freopen fscanf fseek fseeko fsetpos fstat ftell ftello fwrite "
    "getc getchar getenv getline getopt getopt_long getpid gets gettimeofday gmtime gmtime_r index "
    "iconv iconv_close iconv_open "
    "iprintf isalnum isalpha isatty isblank iscntrl isdigit isgraph islower isprint ispunct "
    "isspace "
    "isupper iswalpha iswspace iswspace_l isxdigit itoa kill labs ldiv llabs lldiv localeconv "
    "localtime localtime_r longjmp lseek mallinfo malloc malloc_usable_size mblen mbrtowc "
    "mbsrtowcs "
    "mbstowcs mbtowc memalign memccpy memchr memcmp memcpy memmem memmove mempcpy memrchr memset "
    "mktime mmap munmap open optarg opterr optind optopt perror posix_memalign printf putc putchar "
    "putenv puts qsort qsort_r raise rand rand_r random read realloc remove rename rewind sbrk "
    "scanf "
    "setbuf setenv setjmp setlocale setvbuf signal siprintf siscanf sleep sniprintf snprintf "
    "sprintf "
    "srand srandom sscanf stat stderr stdin stdout stpcpy stpncpy strcasecmp strcat strchr "
    "strchrnul "
    "strcmp strcoll strcpy strcspn strdup strerror strerror_l strerror_r strftime strlcat strlcpy "
    "strlen strncasecmp strncat strncmp strncpy strndup strnlen strpbrk strrchr strsep strspn "
    "strstr "
    "strtod strtod_l strtof strtof_l strtoimax strtok strtok_r strtol strtol_l strtold strtoll "
    "strtoll_l strtoul strtoul_l strtoull strtoull_l strtoumax strxfrm sysconf system time tolower "
    "toupper tzset ungetc unlink unsetenv usleep vasprintf vfiprintf vfprintf vfscanf vprintf "
    "vsnprintf vsprintf vsscanf wcrtomb wcschr wcscmp wcscpy wcslen wcsnlen wcsrtombs wcstombs "
    "wctob "
    "wctomb wmemchr wmemcmp wmemcpy wmemmove wmemset write";

/// Each also with the suffixes f and l.
constexpr std::string_view kMathNames =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 "
    "fabs "
    "finite floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma llrint llround log log10 log1p "
    "log2 logb lrint lround modf nan nearbyint nextafter pow remainder rint round scalbn sin "
    "sincos "
    "sinh sqrt tan tanh tgamma trunc";

std::string_view stem_of(std::string_view path) {
  return path_tail(path).substr(0, path_tail(path).find('.'));
}

/// What a thunk, a transaction's clone, a guard, a table or a type's information belongs to.
std::string_view subject_of(std::string_view symbol) {
  std::string_view rest = symbol.substr(2);
  const auto skip = [&](size_t count) { rest.remove_prefix(std::min(count, rest.size())); };
  if (rest.starts_with("Th") || rest.starts_with("Tv") || rest.starts_with("Tc")) {
    skip(rest.find_first_not_of("Tchvn_0123456789"));
  } else if (rest.starts_with("GT")) {
    skip(3);
  } else if (rest.starts_with('T') || rest.starts_with('G')) {
    skip(2);
  }
  skip(rest.find_first_not_of("ZNKVROPL"));
  return rest;
}

NameClass class_of_mangled(std::string_view symbol) {
  const std::string_view rest = subject_of(symbol);
  if (starts_with_any(rest, {"10__cxxabiv1", "nw", "na", "dl", "da"})) return NameClass::Reserved;
  const std::string_view word =
      rest.substr(std::min(rest.find_first_not_of("0123456789"), rest.size()));
  const bool is_reserved = word.starts_with('_') && !word.starts_with("_GLOBAL__N");
  const bool is_built_in_type = symbol.starts_with("_ZT") && rest.size() <= 2 && word == rest;
  if (!rest.starts_with('S') && !is_reserved && !is_built_in_type) return NameClass::Ordinary;
  return contains(demangle(symbol), "<") ? NameClass::Either : NameClass::Reserved;
}

}  // namespace

std::string_view runtime_library_of_source(std::string_view path) {
  const std::string rooted = "/" + std::string(path);
  for (const Clue& clue : kSourceClues) {
    if (contains(rooted, clue.part)) return clue.library;
  }
  return {};
}

std::string_view runtime_library_of_file(std::string_view name) {
  static const Words start_up = words(kStartUpFiles);
  const std::string_view stem = stem_of(name);
  if (name.starts_with('?')) return "IAR's library";  // its modules in assembly
  if (start_up.contains(stem) || stem.starts_with("clang_rt")) return kStartUpLibrary;
  if (stem.starts_with("lib_a-") || stem.starts_with("libc_a-")) return "libc";
  if (stem.starts_with("libm_a-")) return "libm";
  return stem == "libgcc2" ? "libgcc" : "";
}

bool is_runtime_input(std::string_view path) {
  static const Words libraries = words(kLibraries);
  const std::string_view stem = stem_of(path);
  if (!runtime_library_of_file(path).empty() || stem.starts_with("ld-linux")) return true;
  if (!stem.starts_with("lib") || path.ends_with(".o")) return false;
  const std::string_view name = stem.substr(3);
  return name == "clang_rt" || libraries.contains(name.substr(0, name.find("-2")));  // libm-2.36.a
}

NameClass class_of_name(std::string_view symbol) {
  static const Words start_up = words(kStartUpNames);
  static const Words stubs = words(kBoardStubs);
  static const Words standard = words(kStandardNames);
  static const Words math = words(kMathNames);
  const std::string_view name = parent_symbol(symbol);
  if (name.empty() || name.starts_with("_GLOBAL__sub_")) return NameClass::Ordinary;
  if (name.starts_with("_Z")) return class_of_mangled(name);
  if (start_up.contains(name)) return NameClass::StartUp;
  if (stubs.contains(name) || name == "__func__" || name == "__PRETTY_FUNCTION__" ||
      symbol.starts_with("DW.ref.")) {
    return NameClass::Either;
  }
  if (name.starts_with('_')) return NameClass::Reserved;
  const bool has_suffix = name.ends_with('f') || name.ends_with('l');
  return standard.contains(name) || math.contains(name) || name.starts_with("pthread_") ||
                 (has_suffix && math.contains(name.substr(0, name.size() - 1)))
             ? NameClass::Standard
             : NameClass::Ordinary;
}

}  // namespace harness

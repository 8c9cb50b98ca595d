#include "backends/exact/shared/linux_abi.hpp"

#include <array>
#include <csignal>

namespace harness::exact {
namespace {

struct Numbers {
  SystemCall call;
  int x86_64;
  int generic;  // AArch64 and RISC-V
  int arm;
};

constexpr int kAbsent = -1;
constexpr auto kNumbers = std::to_array<Numbers>({
    {SystemCall::SetHandler, 13, 134, 174},             // rt_sigaction
    {SystemCall::SetHandler, kAbsent, kAbsent, 67},     // sigaction
    {SystemCall::LeaveHandler, 15, 139, 173},           // rt_sigreturn
    {SystemCall::LeaveHandler, kAbsent, kAbsent, 119},  // sigreturn
    {SystemCall::Exec, 59, 221, 11},                    // execve
    {SystemCall::ExecAt, 322, 281, 387},                // execveat
    {SystemCall::Clone, 56, 220, 120},                  // clone
    {SystemCall::Fork, 57, kAbsent, 2},                 // fork
    {SystemCall::Vfork, 58, kAbsent, 190},              // vfork
    {SystemCall::Exit, 60, 93, 1},                      // exit
    {SystemCall::Exit, 231, 94, 248},                   // exit_group
    {SystemCall::Map, 9, 222, 192},                     // mmap, mmap2
    {SystemCall::Unmap, 11, 215, 91},                   // munmap
    {SystemCall::Control, 16, 29, 54},                  // ioctl
    {SystemCall::Remap, 25, 216, 163},                  // mremap
    {SystemCall::Protect, 10, 226, 125},                // mprotect
    {SystemCall::Break, 12, 214, 45},                   // brk
    {SystemCall::Attach, 30, 196, 305},                 // shmat
    {SystemCall::Detach, 67, 197, 306},                 // shmdt
    {SystemCall::SetSignalStack, 131, 132, 186},        // sigaltstack
    {SystemCall::SetLimit, 160, 164, 75},               // setrlimit
    {SystemCall::ChangeLimit, 302, 261, 369},           // prlimit64
    {SystemCall::SetThreadAddress, 218, 96, 256},       // set_tid_address
    {SystemCall::Kill, 62, 129, 37},                    // kill
    {SystemCall::Kill, 200, 130, 238},                  // tkill
    {SystemCall::Kill, 129, 138, 178},                  // rt_sigqueueinfo
    {SystemCall::KillThread, 234, 131, 268},            // tgkill
    {SystemCall::KillThread, 297, 240, 363},            // rt_tgsigqueueinfo
    {SystemCall::SetRobustList, 273, 99, 338},          // set_robust_list
    {SystemCall::Advise, 28, 233, 220},                 // madvise
    {SystemCall::ControlProcess, 157, 167, 172},        // prctl
    {SystemCall::Confine, 101, 117, 26},                // ptrace
    {SystemCall::Confine, 317, 277, 383},               // seccomp
    {SystemCall::Optional, 323, 282, 388},              // userfaultfd
    {SystemCall::Optional, 425, 425, 425},              // io_uring_setup
});

}  // namespace

InstructionSet isa_of(const Target& target) {
  return isa::set_of_machine(target.elf_machine).value_or(InstructionSet::X86_64);
}

SystemCall classify_system_call(InstructionSet isa, int64_t number) {
  for (const Numbers& row : kNumbers) {
    const int own = isa == InstructionSet::X86_64 ? row.x86_64
                    : isa == InstructionSet::Arm  ? row.arm
                                                  : row.generic;
    if (own == number && own != kAbsent) return row.call;
  }
  return SystemCall::Other;
}

HarnessAnswer answer_for(const trace::Counts& counts, const std::string& channel) {
  HarnessAnswer answer = {1, counts.instructions, counts.branches, counts.excess, {}};
  channel.copy(answer.channel, sizeof answer.channel - 1);
  return answer;
}

bool is_fault_signal(int number) {
  return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
         number == SIGTRAP;
}

}  // namespace harness::exact

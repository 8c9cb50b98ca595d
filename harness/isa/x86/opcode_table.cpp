// Opcodes: Intel's Software Developer's Manual, volume 2, appendix A; their flags: volume 1,
// appendix A. XOP: AMD64 Architecture Programmer's Manual, volume 3, appendix A.

#include "harness/isa/x86/opcode_table.hpp"

#include <array>

#include "harness/isa/instruction.hpp"
#include "harness/isa/x86/opcode_rows.hpp"

namespace harness::isa::x86 {
namespace opcodes {

using enum OpcodeInfo::Property;
using M = Mnemonic;

constexpr uint64_t is(Mnemonic mnemonic) { return static_cast<uint64_t>(mnemonic); }
constexpr uint64_t in(auto... regs) { return (mask(regs) | ...) << OpcodeInfo::kImplicitReads; }
constexpr uint64_t out(auto... regs) { return (mask(regs) | ...) << OpcodeInfo::kImplicitWrites; }
constexpr uint64_t in_out(auto... regs) { return in(regs...) | out(regs...); }
constexpr uint64_t tests(uint64_t flags) { return flags << OpcodeInfo::kFlagsRead; }
constexpr uint64_t sets(uint64_t flags) { return flags << OpcodeInfo::kFlagsWritten; }

constexpr unsigned kAll = OverflowFlag | CarryFlag | ZeroFlag | SignFlag | ParityFlag | AdjustFlag;
constexpr uint64_t kSets = sets(kAll);
constexpr uint64_t kMaySet = kSets | MayKeepFlags;
constexpr uint64_t kTests = tests(kAll & ~unsigned{AdjustFlag});
constexpr uint64_t kRm = RmIn | RmOut;
constexpr uint64_t kReg = RegIn | RegOut;
constexpr uint64_t kVectorLoad = VectorRm | RmIn;
constexpr uint64_t kVectorStore = VectorRm | RmOut;
constexpr uint64_t kAlu = is(M::Alu) | BytesIfEven | kSets;
constexpr uint64_t kAluWithCarry = kAlu | tests(CarryFlag);
constexpr uint64_t kRotate = kRm | BytesIfEven | sets(CarryFlag | OverflowFlag) | MayKeepFlags;
constexpr uint64_t kString = is(M::String) | BytesIfEven;
constexpr uint64_t kPushes = Stores | in_out(Rsp);
constexpr uint64_t kPops = Loads | in_out(Rsp);

constexpr auto kRows = std::to_array<Row>({
    // Arithmetic and logic
    {"00 01 08 09 20 21 28 29 30 31", kAlu | kRm | RegIn},
    {"02 03 0a 0b 22 23 2a 2b 32 33", kAlu | kReg | RmIn},
    {"04 05 0c 0d 24 25 2c 2d 34 35", kAlu | kReg | RegIsRax},
    {"10 11 18 19", kAluWithCarry | kRm | RegIn},
    {"12 13 1a 1b", kAluWithCarry | kReg | RmIn},
    {"14 15 1c 1d", kAluWithCarry | kReg | RegIsRax},
    {"38-3b", kAlu | RegIn | RmIn},
    {"3c 3d", kAlu | RegIn | RegIsRax},
    {"80 81 83", kAlu | kRm, extensions(0, 1, 4, 5, 6)},
    {"80 81 83", kAlu | RmIn, extensions(7)},
    {"80 81 83", kAluWithCarry | kRm},
    {"84 85", RegIn | RmIn | BytesIfEven | kSets},                            // TEST
    {"a8 a9", in(Rax) | kSets},                                               // TEST
    {"f6 f7", RmIn | BytesIfEven | kSets, extensions(0, 1)},                  // TEST
    {"f6 f7", kRm | BytesIfEven, extensions(2)},                              // NOT
    {"f6 f7", kRm | BytesIfEven | kSets, extensions(3)},                      // NEG
    {"f6", RmIn | Bytes | in_out(Rax) | kMaySet},                             // MUL, DIV
    {"f7", RmIn | in_out(Rax) | out(Rdx) | kMaySet, extensions(4, 5)},        // MUL
    {"f7", RmIn | in_out(Rax, Rdx) | kMaySet},                                // DIV
    {"69 6b", RegOut | RmIn | kMaySet},                                       // IMUL
    {"1bc 1bd", RegOut | RmIn | kMaySet, kF3},                                // TZCNT, LZCNT
    {"1af 1bc 1bd", kReg | RmIn | kMaySet},                                   // IMUL, BSF, BSR
    {"fe ff", kRm | BytesIfEven | sets(kAll ^ CarryFlag), extensions(0, 1)},  // INC, DEC
    {"99", in(Rax) | out(Rdx)},                                               // CQO
    {"1b8", RegOut | RmIn | kSets},                                           // POPCNT
    {"1c8-1cf", kReg | RegInOpcode, kLegacy},                                 // BSWAP
    {"2f0", kReg | RmIn | ByteRm, kLegacy | kF2},                             // CRC32
    {"2f1", kReg | RmIn, kLegacy | kF2},                                      // CRC32
    {"2f6", kReg | RmIn | kTests | kMaySet, kLegacy | (kPrefix66 & kF3)},     // ADCX, ADOX

    // Shifts and bits
    {"c0 c1 d0 d1", is(M::Shift) | kRm | BytesIfEven | kMaySet, extensions(4, 5, 6, 7)},
    {"c0 c1 d0 d1", kRotate | tests(CarryFlag), extensions(2, 3)},
    {"c0 c1 d0 d1", kRotate},
    {"d2 d3", kRm | BytesIfEven | in(Rcx) | kMaySet, extensions(4, 5, 6, 7)},
    {"d2 d3", kRotate | in(Rcx) | tests(CarryFlag), extensions(2, 3)},
    {"d2 d3", kRotate | in(Rcx)},
    {"1a4 1ac 1ab 1b3 1bb", kRm | RegIn | kMaySet},  // SHLD, SHRD, BTS, BTR, BTC
    {"1a5 1ad", kRm | RegIn | in(Rcx) | kMaySet},    // SHLD, SHRD
    {"1a3", RmIn | RegIn | kMaySet},                 // BT
    {"1ba", RmIn | kMaySet, extensions(4)},
    {"1ba", kRm | kMaySet},
    {"2f2 2f5 2f7", RegOut | RmIn | VvvvIn | kMaySet, kVex | kNoPrefix},  // ANDN, BZHI, BEXTR
    {"2f5 2f7", RegOut | RmIn | VvvvIn, kVex},                            // PDEP, PEXT, SHLX
    {"2f6", RegOut | VvvvOut | RmIn | in(Rdx), kVex},                     // MULX
    {"2f3 901 902", VvvvOut | RmIn | kMaySet},                            // BLSR, and AMD's TBM
    {"a10", RegOut | RmIn | kMaySet},                                     // TBM's BEXTR
    {"3f0", RegOut | RmIn},                                               // RORX

    // Moves
    {"88 89", is(M::Mov) | RmOut | RegIn | BytesIfEven},
    {"8a 8b", is(M::Mov) | RegOut | RmIn | BytesIfEven},
    {"c6 c7", is(M::Mov) | RmOut | BytesIfEven, extensions(0)},
    {"b0-b7", is(M::Mov) | RegOut | RegInOpcode | Bytes},
    {"b8-bf", is(M::Mov) | RegOut | RegInOpcode},
    {"a0 a1", is(M::Mov) | RegOut | RegIsRax | BytesIfEven | Loads},
    {"a2 a3", is(M::Mov) | RegIn | RegIsRax | BytesIfEven | Stores},
    {"1b6", is(M::Movzx) | RegOut | RmIn | ByteRm},
    {"1b7", is(M::Movzx) | RegOut | RmIn},
    {"1be", is(M::Movsx) | RegOut | RmIn | ByteRm},
    {"1bf 63", is(M::Movsx) | RegOut | RmIn},
    {"98", is(M::Movsx) | kReg | RegIsRax},  // CDQE
    {"8d", is(M::Lea) | RegOut},
    {"140-14f", kReg | RmIn | kTests, kLegacy},    // CMOVcc
    {"190-19f", RmOut | Bytes | kTests, kLegacy},  // SETcc
    {"2f0", RegOut | RmIn},                        // MOVBE
    {"1c3 2f1 2f5 2f6 2f9", RmOut | RegIn},        // MOVNTI, MOVBE, WRUSS, WRSS, MOVDIRI
    {"2f8", kRm | kReg, kRegister},                // URDMSR
    {"2f8", RmIn | RegIn | Stores | kMaySet},      // MOVDIR64B, ENQCMD
    {"d7", in_out(Rax) | in(Rbx) | Loads},         // XLAT
    {"a4 a5", kString | in_out(Rsi, Rdi) | Loads | Stores},
    {"a6 a7", kString | in_out(Rsi, Rdi) | Loads | kMaySet},
    {"aa ab", kString | in_out(Rdi) | in(Rax) | Stores},
    {"ac ad", kString | in_out(Rsi) | out(Rax) | Loads},
    {"ae af", kString | in_out(Rdi) | in(Rax) | Loads | kMaySet},

    // Exchanges
    {"90", 0, kF3 | kNoRexB},  // PAUSE
    {"90", is(M::Nop), kNoRexB},
    {"90-97", kReg | RegInOpcode | in_out(Rax)},
    {"86 87", kRm | kReg | BytesIfEven},
    {"1c0 1c1", kRm | kReg | BytesIfEven | kSets},                            // XADD
    {"1b0 1b1", kRm | RegIn | BytesIfEven | in_out(Rax) | kSets},             // CMPXCHG
    {"1c7", kRm | in_out(Rax, Rdx) | in(Rbx, Rcx) | kMaySet, extensions(1)},  // CMPXCHG16B
    {"2e0-2ef", kRm | kReg | VvvvIn | kMaySet, kVex},                         // CMPccXADD
    {"2fc", kRm | RegIn},                                                     // AADD

    // The stack and the flags
    {"50-57", is(M::Push) | kPushes | RegIn | RegInOpcode},
    {"68 6a 1a0 1a8", is(M::Push) | kPushes},
    {"ff", is(M::Push) | kPushes | RmIn, extensions(6)},
    {"9c", is(M::Push) | kPushes | tests(kAll)},
    {"58-5f", is(M::Pop) | kPops | RegOut | RegInOpcode},
    {"8f", is(M::Pop) | kPops | RmOut},
    {"9d", is(M::Pop) | kPops | kSets},
    {"1a1", is(M::Pop) | kPops},
    {"1a9", is(M::Pop) | kPops | UsesGs},
    {"c8", is(M::Enter) | kPushes | in_out(Rbp)},
    {"c9", is(M::Leave) | kPops | in_out(Rbp)},
    {"9e", in(Rax) | sets(kAll ^ OverflowFlag)},       // SAHF
    {"9f", in_out(Rax) | tests(kAll ^ OverflowFlag)},  // LAHF
    {"f5", tests(CarryFlag) | sets(CarryFlag)},        // CMC
    {"f8 f9", sets(CarryFlag)},                        // CLC, STC

    // Transfers of control
    {"70-7f 180-18f", is(M::Jcc) | kTests},
    {"e0 e1", is(M::Loop) | in_out(Rcx) | tests(ZeroFlag)},
    {"e2", is(M::Loop) | in_out(Rcx)},
    {"e3", is(M::Loop) | in(Rcx)},
    {"e9 eb", is(M::Jmp)},
    {"ff", is(M::Jmp) | RmIn, extensions(4)},
    {"e8", is(M::Call) | kPushes},
    {"ff", is(M::Call) | kPushes | RmIn, extensions(2)},
    {"c2 c3", is(M::Ret) | kPops},
    {"ff", is(M::Far) | kPushes | RmIn, extensions(3)},
    {"ff", is(M::Far) | RmIn, extensions(5)},
    {"ca cb cf 134", is(M::Far) | kPops | kMaySet},
    {"107 135", in(Rcx, Rdx) | out(Rsp) | kMaySet},  // SYSRET, SYSEXIT
    {"105", is(M::Syscall) | in(Rax, Rdx, Rsi, Rdi) | out(Rax, Rcx) | tests(kAll)},
    {"cd", is(M::Int) | in_out(Rax) | in(Rbx, Rcx, Rdx, Rbp, Rsi, Rdi)},
    {"cc f1 f4 10b 1b9 1ff", is(M::Trap)},
    {"c7", is(M::Xbegin) | out(Rax), modrm(0xf8)},
    {"c6", out(Rax), modrm(0xf8)},  // XABORT

    // Hints
    {"10d 118", is(M::Prefetch), kMemory},
    {"11e", 0, kF3 | (modrm(0xfa) & modrm(0xfb))},  // ENDBR64
    {"11e", kRm, kF3 | kRegister | extensions(1)},  // RDSSP
    {"118-11f", is(M::Nop)},

    // The processor's state
    {"1a2", is(M::Cpuid) | in_out(Rax, Rcx) | out(Rbx, Rdx)},
    {"101", is(M::Xgetbv) | in(Rcx) | out(Rax, Rdx), modrm(0xd0)},
    {"101", 0, modrm(0xd5)},                                            // XEND
    {"101", kMaySet, modrm(0xd6)},                                      // XTEST
    {"101", in(Rcx) | out(Rax, Rdx), kNoPrefix | modrm(0xee)},          // RDPKRU
    {"101", in(Rax, Rcx, Rdx), kNoPrefix | modrm(0xef)},                // WRPKRU
    {"101", out(Rax, Rcx, Rdx), modrm(0xf9)},                           // RDTSCP
    {"101", RmOut, extensions(4)},                                      // SMSW
    {"101", RmIn, extensions(6)},                                       // LMSW
    {"101", in_out(Rax, Rbx, Rcx, Rdx) | Stores | kMaySet, kRegister},  // CLZERO, ENCLU and more
    {"101", kRm | kMaySet, extensions(5)},                              // RSTORSSP
    {"100 101", RmOut, extensions(0, 1)},                               // SLDT, STR, SGDT, SIDT
    {"100", RmIn | kMaySet},                                            // LLDT, VERR
    {"102 103", kReg | RmIn | kMaySet},                                 // LAR, LSL
    {"131", out(Rax, Rdx)},                                             // RDTSC
    {"130 132 133", in_out(Rax, Rdx) | in(Rcx)},                        // WRMSR, RDMSR, RDPMC
    {"137", in_out(Rax, Rbx, Rcx) | in(Rdx) | kMaySet},                 // GETSEC
    {"1c7", RmIn, kRegister | kF3 | extensions(6)},                     // SENDUIPI
    {"1c7", RmOut | kMaySet, kRegister},                                // RDRAND, RDSEED, RDPID
    {"8e", RmIn | UsesGs, extensions(5)},                               // MOV to a segment register
    {"1b5", RegOut | RmIn | UsesGs},                                    // LGS
    {"1b2 1b4", RegOut | RmIn},                                         // LSS, LFS
    {"8c 120 121", RmOut},  // MOV from a segment, control or debug register
    {"8e 122 123", RmIn},
    {"178 179", kRm | RegIn | kMaySet, kLegacy | kNoPrefix},             // VMREAD, VMWRITE
    {"280-282", RegIn | RmIn | kMaySet, kLegacy},                        // INVEPT, INVPCID
    {"1ae", RmOut | UsesGs, kRegister | kF2OrF3 | extensions(1)},        // RDGSBASE
    {"1ae", RmIn | UsesGs, kRegister | kF2OrF3 | extensions(3)},         // WRGSBASE
    {"1ae", RmOut, kRegister | kF3 | extensions(0)},                     // RDFSBASE
    {"1ae", 0, kRegister | kNoPrefix},                                   // the fences
    {"1ae", RmIn | in(Rax, Rdx) | kMaySet, kRegister},                   // WRFSBASE, INCSSP, TPAUSE
    {"1ae", RmOut, extensions(0, 3)},                                    // FXSAVE, STMXCSR
    {"1ae", RmOut | in(Rax, Rdx), kNoPrefix | extensions(4, 6)},         // XSAVE, XSAVEOPT
    {"1ae", RmIn | in(Rax, Rdx), extensions(5)},                         // XRSTOR
    {"1ae", kRm | kMaySet, kF3 | extensions(6)},                         // CLRSSBSY
    {"1c7", RmIn | in(Rax, Rdx), extensions(3)},                         // XRSTORS
    {"1c7", RmOut | in(Rax, Rdx), extensions(4, 5)},                     // XSAVEC, XSAVES
    {"1c7", kRm | kMaySet},                                              // VMPTRLD, VMPTRST
    {"912 a12", kRm | VvvvIn | VvvvOut | kMaySet},                       // AMD's LWP
    {"e4-e7 ec-ef", in_out(Rax) | in(Rdx)},                              // IN, OUT
    {"6c-6f", in_out(Rcx, Rsi, Rdi) | in(Rdx) | Loads | Stores},         // INS, OUTS
    {"1a6 1a7", in_out(Rax, Rbx, Rcx, Rdx, Rsi, Rdi) | Loads | Stores},  // VIA's PadLock

    // x87
    {"d9", kVectorStore, extensions(2, 3, 6, 7)},
    {"db", kVectorStore, kMemory | extensions(1, 2, 3, 7)},
    {"dd df", kVectorStore, kMemory | extensions(1, 2, 3, 6, 7)},
    {"da db", kTests, kRegister | extensions(0, 1, 2, 3)},  // FCMOVcc
    {"db df", kMaySet, kRegister | extensions(5, 6)},       // FCOMI
    {"df", in_out(Rax), modrm(0xe0)},                       // FNSTSW

    // Vector instructions that store
    {"111 113 117 129 12b 17f 1d6 1e7 511", kVectorStore},
    {"191 22e 22f 263 28a 28b 28e 319 31b 31d 339 33b", kVectorStore, kVex},
    {"210-215 220-225 230-235 24b", kVectorStore, kVex | kF3},  // VPMOVQD, TILESTORED
    {"249", kVectorStore, kVex | kPrefix66},                    // STTILECFG
    {"2a0-2a3", kVectorStore | VectorIndex},
    {"290-293 2c6 2c7", kVectorLoad | VectorIndex},
    {"1f7", in(Rdi) | Stores},  // MASKMOVDQU

    // Vector instructions that use general registers or the flags
    {"16e 1c4 320 322 56e", RmIn},                       // MOVD, PINSRW
    {"12a 17b 52a 57b", RmIn, kF2OrF3},                  // CVTSI2SD
    {"192 27a-27c", RmIn, kVex},                         // KMOV, VPBROADCASTD
    {"17e", RmOut, (kNoPrefix & kPrefix66)},             // MOVD
    {"314-317 57e", RmOut},                              // PEXTRB, VMOVW
    {"150 1c5 1d7 193", RegOut | kVectorLoad},           // MOVMSKPS, PEXTRW, PMOVMSKB, KMOV
    {"12c 12d 52c 52d", RegOut | kVectorLoad, kF2OrF3},  // CVTSD2SI
    {"178 179 578 579", RegOut | kVectorLoad, kVex | kF2OrF3},
    {"12e 12f 52e 52f 198 199", kVectorLoad | kSets},        // COMISD, KORTEST
    {"20e 20f 217", kVectorLoad | kMaySet},                  // VTESTPS, PTEST
    {"360", kVectorLoad | kSets | in(Rax, Rdx)},             // PCMPESTRM
    {"361", kVectorLoad | kSets | in(Rax, Rdx) | out(Rcx)},  // PCMPESTRI
    {"362", kVectorLoad | kSets},                            // PCMPISTRM
    {"363", kVectorLoad | kSets | out(Rcx)},                 // PCMPISTRI
    {"2d8 2dc-2df", kVectorLoad | in(Rax) | kMaySet, kF3},   // Key Locker
    {"2fa 2fb", RegOut | RmIn | kMaySet},                    // ENCODEKEY128
});

constexpr Index kIndex = make_index(kRows, kVectorLoad);

}  // namespace opcodes

OpcodeInfo look_up(const Encoding& encoding) { return {find(opcodes::kIndex, encoding)}; }

}  // namespace harness::isa::x86

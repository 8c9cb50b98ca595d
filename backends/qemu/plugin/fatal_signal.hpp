#pragma once

namespace harness::qemu {

/// Has `notify` called, in the thread that took the signal, when QEMU is about to end this process
/// because its program has died of one. SIGKILL gives no such chance.
void on_fatal_signal(void (*notify)(int signal));

/// QEMU 8.2 and later handle only the signals that dump core, so any other kills the process in the
/// middle of a block, and unnoticed. This gives QEMU's handler those too. Call it once QEMU has
/// installed its handlers.
void pass_fatal_signals_to_qemu();

}  // namespace harness::qemu

#pragma once

namespace harness::qemu {

/// Has `notify` called, in the thread that took the signal, when QEMU is about to end this process
/// because its program has died of one. SIGKILL gives no such chance.
void on_fatal_signal(void (*notify)(int signal));

}  // namespace harness::qemu

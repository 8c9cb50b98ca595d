/* A supervisor call of an Armv7-A saves 12 + 64 words below the caller's stack pointer, through
   another register, as some RTOSes do. */
__asm__(
    ".pushsection .text\n.arm\n.fpu neon\n.balign 32\n"
    "own_vectors: b .\n b .\n b 1f\n b .\n b .\n b .\n b .\n b .\n"
    "1: stmdb r0!, {r1-r12}\n vstmdb r0!, {d0-d15}\n vstmdb r0!, {d16-d31}\n movs pc, lr\n"
    ".global main\n.type main, %function\n"
    "main: push {r4, lr}\n sub sp, #2048\n"
    "adr r0, own_vectors\n mcr p15, 0, r0, c12, c0, 0\n isb\n"
    "mov r0, sp\n svc #0\n"
    "ldr r0, =board_vectors\n mcr p15, 0, r0, c12, c0, 0\n isb\n"
    "add sp, #2048\n mov r0, #0\n pop {r4, pc}\n"
    ".ltorg\n.size main, . - main\n.popsection\n");

// A shared library whose one function retires 2n + 1 instructions.
#include "portable.inc"

function library_work
    count_down
    return
end library_work
.section .note.GNU-stack, "", %progbits

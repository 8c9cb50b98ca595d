// See spin.h.
#include "portable.inc"

function spin
    count_down
    return
end spin
.section .note.GNU-stack, "", %progbits

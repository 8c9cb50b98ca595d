// Functions whose costs are known by construction. A comment gives the count of one call.
#include "portable.inc"

function _start
    set_argument 100
    invoke leaf
    invoke caller
    invoke tail_caller
    set_argument 5
    invoke recursive
    invoke pointer_caller
    invoke runs_on
    set_argument 7
    invoke helper.constprop.0
    invoke split
    invoke split.part.0
    set_argument 1000
    count_down
    quit
end _start

function leaf               // 2n + 1
    count_down
    return
end leaf

function caller             // 2 + 2 * (2 + 21) + 3 = 51
    enter_frame
    set_argument 10
    invoke leaf
    set_argument 10
    invoke leaf
    leave_frame
end caller
.type twin, %function
.set twin, caller

function tail_caller        // 2 + 601 = 603
    set_argument 300
    jump leaf
end tail_caller

function recursive          // 8 for each of n calls; the last makes no call: 8n - 1
    enter_frame
    decrement
    jump_if_zero 2f
    invoke recursive
2:  leave_frame
end recursive

function pointer_caller     // 2 + 1 + 3 + 41 + 3 = 50
    enter_frame
    set_argument 20
    call_through leaf
    leave_frame
end pointer_caller

function runs_on            // 2 + 3 = 5
    set_argument 1
    set_argument 2
end runs_on
.type run_into, %function
run_into:                   // 3
    set_argument 3
    set_argument 4
    return
end run_into

function helper             // the original, which the compiler kept and nothing calls
    return
end helper

function helper.constprop.0 // 2n + 1
    count_down
    return
end helper.constprop.0

function split              // 1 + 4 = 5
    jump split.part.0
end split

function split.part.0       // 1 + 2 + 1 = 4
    jump split.part.0.cold
.Lwarm:
    return
end split.part.0

function split.part.0.cold
    set_argument 1
    jump .Lwarm
end split.part.0.cold

function never_called
    return
end never_called

#pragma once

namespace harness {

/// From now on, the exception for a failed allocation has a cause and a remedy as its text. Where
/// it cannot be caught, as in a destructor, that text is printed and the process exits with
/// `status`. Only the first call counts.
void explain_lack_of_memory(int status);

/// Gives the system the pages that have been freed. malloc keeps those of small blocks, and cannot
/// use them for large ones.
void release_freed_memory();

}  // namespace harness

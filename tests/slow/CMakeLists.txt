# Trials that install the tool, boot a Linux guest, or feed it very large inputs.
# scripts/test leaves them out unless it is asked for them.
set_directory_properties(PROPERTIES LABELS slow)

add_subdirectory(guest)
add_subdirectory(install)
add_subdirectory(scale)

# Trials that install the tool, boot a Linux guest, or feed it very large inputs.

add_subdirectory(guest)
add_subdirectory(install)
add_subdirectory(scale)

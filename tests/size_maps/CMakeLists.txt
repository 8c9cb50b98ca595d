# Linker maps, with their ELF file and alone, and why something was linked in.

harness_script_tests(size_maps map_reading map_why)

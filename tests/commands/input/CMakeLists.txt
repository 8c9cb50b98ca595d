# Files as people save them, the limits on them, full disks and kills, and the released formats.

harness_script_tests(input saved_forms limits released_formats LONG safe_output)

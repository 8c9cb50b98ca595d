# A Zynq-7000 project as a vendor's SDK lays it out, with its own start-up code, linker script and
# UART driver. The four lines marked below add harness to it.
#
#   make
#   harness stat --target cortex-a9 --stop-at idle firmware.elf
#
# With the stack's high-water marks:
#
#   make -B CFLAGS='-O2 -ffreestanding -DHARNESS_MEMORY'
#   harness stat --target cortex-a9 --backend probe --stop-at idle firmware.elf

CROSS_COMPILE ?= arm-none-eabi-
BUILD ?= .

CC = $(CROSS_COMPILE)gcc
CPU = -mcpu=cortex-a9 -mfpu=vfpv3 -mfloat-abi=hard
CFLAGS = -O2 -g -Wall -Wextra -ffreestanding
OBJECTS = boot.o main.o uart.o

# harness
HARNESS ?= ../..
CPPFLAGS += -I$(HARNESS)
OBJECTS += harness.o
vpath %.c $(HARNESS)/harness

$(BUILD)/firmware.elf: $(addprefix $(BUILD)/,$(OBJECTS)) lscript.ld
	$(CC) $(CPU) -nostdlib -T lscript.ld $(filter %.o,$^) -lgcc -o $@

$(BUILD)/%.o: %.c
	$(CC) $(CPU) $(CPPFLAGS) $(CFLAGS) -MMD -c $< -o $@

$(BUILD)/%.o: %.S
	$(CC) $(CPU) -c $< -o $@

.PHONY: clean
clean:
	rm -f $(BUILD)/firmware.elf $(addprefix $(BUILD)/,$(OBJECTS) $(OBJECTS:.o=.d))

-include $(addprefix $(BUILD)/,$(OBJECTS:.o=.d))

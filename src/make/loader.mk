libptpack_a_SOURCES += \
	src/elf/facts.c \
	src/elf/gates.c \
	src/elf/image.c \
	src/elf/symbols.c \
	src/elf/versions.c \
	src/model/libraries.c \
	src/model/needs.c

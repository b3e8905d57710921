/* Code and data get separate pages: QEMU is slow to store into a page that holds translated code. */
ENTRY(_start)
SECTIONS {
    . = __origin;
    .text : { KEEP(*(.text.start)) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.*) }
    . = ALIGN(0x10000);
    .init_array : { __init_array_start = .; KEEP(*(SORT(.init_array.*) .init_array)) __init_array_end = .; }
    .fini_array : { __fini_array_start = .; KEEP(*(SORT(.fini_array.*) .fini_array)) __fini_array_end = .; }
    .tdata : ALIGN(16) { __tls_base = .; *(.tdata .tdata.*) }
    .tbss : { *(.tbss .tbss.*) }
    .data ALIGN(. + SIZEOF(.tbss), 16) : {
        *(.data .data.*)
        __global_pointer$ = . + 0x800;
        *(.srodata .srodata.* .sdata .sdata.*)
    }
    .bss : {
        *(.sbss .sbss.* .bss .bss.* COMMON)
        __heap_start = ALIGN(16);
        __heap_end = __heap_start + 15M;
        __stack = __heap_end + 1M;
        . = __stack;
    }
}
